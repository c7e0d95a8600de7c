# `otter grade` requires this file. Nothing reads it: setup.sh uses pip.
name: homework-grader
