#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
umask 022
cd /autograder/source

sh requirements.sh {{ languages | join(" ") }}
# `otter grade` empties requirements.d into this folder.
/opt/grader/bin/pip install --quiet --no-index --no-deps --force-reinstall \
  --find-links requirements.d --find-links . homework-grader

# Fail now, not on a student's work. `otter grade` brings the course only after this script.
if [ -e run_otter.py ]; then
  chmod 700 /autograder
  /opt/grader/bin/python -I run_otter.py reference /autograder
fi
