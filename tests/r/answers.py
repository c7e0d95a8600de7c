import re
from pathlib import Path

_PARTS = re.split(r"(?m)^## (\w+)\n", Path(__file__).with_name("ridge-answers.R").read_text())
RIGHT = {name: code.strip() for name, code in zip(_PARTS[1::2], _PARTS[2::2], strict=True)}
BASE_R = RIGHT | {
    "votes_plot": 'plot(Buchanan2000 ~ Bush2000, votes, xlab = "Bush", ylab = "Buchanan")'
}
