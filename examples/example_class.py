"""A small, model-written class for `ridge`: python -m examples.example_class COURSE FOLDER."""

import sys
from pathlib import Path

from graders.course.assignment import load_assignment
from graders.course.course import Course
from graders.course.release import Release, current_release
from graders.publish.handout import handout

BY_HAND = {
    "thin_svd": """\
def thin_svd(X):
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return U, d, Vt.T""",
    "ols_formula": '''ols_formula = "V D^-1 U'y"''',
    "ols_variance_formula": r'ols_variance_formula = r"\sigma^2 V D^{-2} V^\top"',
    "ridge_matrix": '''\
ridge_matrix = """
X'X + lam I
= (UDV')'(UDV') + lam I
= V D^2 V' + lam V V'
= V (D^2 + lam I) V'
"""''',
    "ridge_variance": """\
def ridge_variance(X, lam, sigma2):
    W = np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1]))
    return sigma2 * W @ X.T @ X @ W""",
    "variance_gap": '''\
variance_gap = """
S - R
= sigma2 (X'X)^-1 - sigma2 (X'X + lam I)^-1 X'X (X'X + lam I)^-1
= sigma2 V (D^-2 - D^2 (D^2 + lam I)^-2) V'
"""''',
    "what_follows": "The eigenvalues are $d_j^2 + \\lambda > 0$. Those of $S - R$ are positive.",
    "why_standardise": "The penalty treats all coefficients alike, but they depend on the units.",
    "hat_row_sums": """\
def hat(A):
    return A @ np.linalg.solve(A.T @ A, A.T)

hat_row_sums = hat(np.c_[np.ones(5), X]).sum(1), hat(X).sum(1)""",
    "row_sum_reason": "Row sums are $H1$, and $H1 = 1$ when the ones are a column of $X$.",
    "u_products": "U = np.linalg.svd(X, full_matrices=False)[0]\nu_products = U @ U.T, U.T @ U",
    "hat_matrix": '''\
hat_matrix = """
X (X'X)^-1 X'
= U D V' V D^-2 V' V D U'
= U U'
"""''',
    "votes_plot": """\
import matplotlib.pyplot as plt

votes_plot, ax = plt.subplots()
ax.scatter(votes["Bush2000"], votes["Buchanan2000"])
ax.set_xlabel("Bush")
ax.set_ylabel("Buchanan")
plt.show()""",
    "outlier_county": 'outlier_county = "palm beach"',
    "outlier_description": "Both rise together, but Palm Beach has 3,407 against Bush's 152,846.",
    "r_squared": """\
rest = votes[votes.County != "Palm Beach"]
x, y = rest.Bush2000.values, rest.Buchanan2000.values
pairs = [(x, y), (x, np.log(y)), (np.log(x), y), (np.log(x), np.log(y))]
r_squared = [np.corrcoef(a, b)[0, 1] ** 2 for a, b in pairs]""",
    "best_model": "best_model = 4",
    "model_reason": "Only the log-log residuals have an even spread and no curve.",
    "prediction_interval": """\
from scipy import stats

def prediction_interval(x, y, x0, level):
    n = len(x)
    b, a = np.polyfit(x, y, 1)
    s = np.sqrt(((y - a - b * x) ** 2).sum() / (n - 2))
    se = s * np.sqrt(1 + 1 / n + (x0 - x.mean()) ** 2 / ((x - x.mean()) ** 2).sum())
    t = stats.t.ppf(0.5 + level / 2, n - 2)
    return a + b * x0 - t * se, a + b * x0 + t * se""",
    "palm_beach_prediction": """\
low, high = prediction_interval(np.log(x), np.log(y), np.log(152846), 0.95)
palm_beach_prediction = np.exp((low + high) / 2)""",
    "palm_beach_interval": "palm_beach_interval = np.exp([low, high])",
    "votes_beyond": "votes_beyond = 3407 - palm_beach_interval[1]",
    "supports_miscast": 'supports_miscast = "a"',
}

WITH_LIBRARIES = {
    "thin_svd": """\
def thin_svd(X):
    squares, V = np.linalg.eigh(X.T @ X)
    return X @ V / np.sqrt(squares), np.sqrt(squares), V""",
    "ols_formula": 'ols_formula = "V @ np.linalg.inv(D) @ U.T @ y"',
    "ridge_variance": """\
def ridge_variance(X, lam, sigma2):
    U, d, V = thin_svd(X)
    return sigma2 * (V * (d / (d**2 + lam)) ** 2) @ V.T""",
    "votes_plot": 'votes_plot = votes.plot.scatter(x="Bush2000", y="Buchanan2000")',
    "outlier_county": 'outlier_county = votes.loc[votes.Buchanan2000.idxmax(), "County"]',
    "palm_beach_prediction": """\
import statsmodels.formula.api as smf

fit = smf.ols("np.log(Buchanan2000) ~ np.log(Bush2000)", rest).fit()
frame = np.exp(fit.get_prediction(votes[votes.County == "Palm Beach"]).summary_frame())
palm_beach_prediction = frame["mean"]""",
    "palm_beach_interval": 'palm_beach_interval = frame[["obs_ci_lower", "obs_ci_upper"]]',
    "votes_beyond": "votes_beyond = 2008",
}

TYPICAL_MISTAKES = {
    "thin_svd": "def thin_svd(X):\n    return np.linalg.svd(X, full_matrices=False)",
    "ols_variance_formula": '''ols_variance_formula = "sigma2 V D^-1 V'"''',
    "ridge_variance": BY_HAND["ridge_variance"].replace(" @ X.T @ X @ W", ""),
    "hat_matrix": BY_HAND["hat_matrix"].replace("= U U'", "= U D^2 U'\n= U U'"),
    "votes_plot": BY_HAND["votes_plot"].replace('ax.set_ylabel("Buchanan")\n', ""),
    "prediction_interval": BY_HAND["prediction_interval"].replace("1 + 1 / n", "1 / n"),
}

ANOTHER_MODEL = {
    "best_model": "best_model = 1",
    "model_reason": "The plain model is the easiest to read.",
    "palm_beach_prediction": """\
low, high = prediction_interval(x, y, 152846, 0.95)
palm_beach_prediction = (low + high) / 2""",
    "palm_beach_interval": "palm_beach_interval = (round(low, 1), round(high, 1))",
}

CRASHES = {
    "thin_svd": "from google.colab import drive\n" + BY_HAND["thin_svd"],
    "ridge_variance": BY_HAND["ridge_variance"].replace("shape[1]", "shape[0]"),
    "outlier_county": 'outlier_county = votes.loc[votes.buchanan.idxmax(), "County"]',
    "r_squared": 'votes = pd.read_csv("/content/drive/MyDrive/florida-votes-2000.csv")\n'
    + BY_HAND["r_squared"],
}

LATE_FIX = {
    "ridge_variance": TYPICAL_MISTAKES["ridge_variance"],
    "supports_miscast": BY_HAND["supports_miscast"]
    + "\n\n# Problem 5 again: I had left out two factors.\n"
    + BY_HAND["ridge_variance"]
    + '\n\ngrader.check("ridge_variance")',
}

CLASS = {
    "by-hand": {},
    "with-libraries": WITH_LIBRARIES,
    "typical-mistakes": TYPICAL_MISTAKES,
    "another-model": ANOTHER_MODEL,
    "crashes": CRASHES,
    "late-fix": LATE_FIX,
}


def write_class(release: Release, folder: Path) -> None:
    """Each file is named for what its author did, which also serves as the student's ID."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    notebooks = {name: handout(release, BY_HAND | own, name) for name, own in CLASS.items()}
    notebooks["untouched"] = handout(release)
    notebooks["cut-off"] = notebooks["by-hand"][:2000]
    for name, text in notebooks.items():
        (folder / f"{name}.ipynb").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    course, folder = map(Path, sys.argv[1:])
    write_class(current_release(load_assignment(Course.load(course), "ridge")), folder)
