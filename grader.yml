title: Regression and linear algebra

# Every random instance comes from this, so keep it secret. `grader init` writes a fresh one.
seed: "the-public-example-course"

# What students may import, by import name.
packages: [numpy, scipy, pandas, matplotlib, sklearn, statsmodels, seaborn]
