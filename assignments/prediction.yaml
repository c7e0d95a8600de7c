title: Prediction and partialling out
intro: |
  A regression can be read as the best linear prediction of an outcome, whether or not the truth
  is linear. You will see what defines that predictor, how $R^2$ flatters it, and what one of its
  coefficients means.

  **Notation.** $Y$ is a random outcome and $X$ a random vector of $p$ features. The *best linear
  predictor* is $b^\top X$, where $b$ minimises $E[(Y - b^\top X)^2]$; we assume that $E[XX^\top]$ is
  invertible. In code, `X` is a sample, with $n$ rows and $p$ columns, and `y` holds its outcomes.
  Add a column of ones only where a problem says so.

  **Typing mathematics.** Some answers are formulas in a string. Write `X'` for a transpose,
  `A^-1` for an inverse and `E[...]` for an expectation. The self-check shows your formula as it
  was read.

data:
  wages: wage1.csv

problems:
  best_linear_predictor:
    intro: "## The best linear predictor"
    title: From moments
    ask: |
      Return $b$. You are given `Ex` $= E[X]$, `Ey` $= E[Y]$, `Exx` $= E[XX^\top]$ and
      `Exy` $= E[XY]$, and may not need them all.
    answer: function
    points: 2

  first_order_condition:
    title: What defines it
    ask: |
      Which of these hold for the best linear predictor's error $e = Y - b^\top X$, whatever the
      features are?
    answer: choice
    several: true
    options:
      a: Its mean is zero.
      b: Its product with each feature has mean zero.
      c: Its mean is zero at every value of the features.
      d: Its product with the outcome has mean zero.
      e: Its product with the outcome has the same mean as its square.
    points: 1

  error_orthogonality:
    title: Prove it
    ask: Use your formula for $b$ to work out $E[(Y - b^\top X) X]$.
    answer: derivation
    random: [X, Y, e]
    points: 2

  overall_mean:
    title: A mean from its groups
    ask: |
      A population is split into groups. Group $j$ makes up the fraction `shares[j]` of it, and the
      mean of $Y$ there is `means[j]`. Return $E[Y]$.
    answer: function
    points: 1

  analysis_of_variance:
    intro: "## Explained and unexplained"
    title: Two parts
    ask: |
      With $b$ and $e$ as above, $Y = b^\top X + e$. Show that
      $E[Y^2] = E[(b^\top X)^2] + E[e^2]$. Write out any term that vanishes before you drop it.
    answer: derivation
    random: [X, Y, e]
    points: 2

  decomposition:
    title: The two parts in a sample
    ask: |
      Fit `y` on `X` by least squares. Return the pair (explained, residual): the mean of the
      squared fitted values, and the mean of the squared residuals.
    answer: function
    points: 2

  r_squared:
    title: R-squared, plain and adjusted
    ask: |
      Let $u$ be the mean of the squared residuals divided by the mean of $y_i^2$. Nothing is
      centred here, since the model need not have an intercept. Return the pair of $R^2 = 1 - u$
      and the *adjusted* $R^2 = 1 - \frac{n}{n - p} u$.
    answer: function
    points: 2

  noise_r_squared:
    title: Fitting noise
    ask: |
      The next cell gives you your own `seed`. Draw pure noise, in which there is nothing to find,
      with exactly these lines:

      ```python
      draws = np.random.RandomState(seed)
      noise_X = draws.randn(200, 200)
      noise_y = draws.randn(200)
      ```

      Fit `noise_y` on the first $p$ columns of `noise_X`, for $p = 200$, $100$ and $10$. Give the
      three values of $R^2$, as defined above, in that order, and compare them with $p / n$. (The
      adjusted $R^2$ divides by zero at $p = n$, so do not compute it there.)
    answer: value
    points: 2

  noise_adjusted:
    title: Adjusting for it
    ask: Give the adjusted $R^2$ of those fits, for $p = 100$ and for $p = 10$.
    answer: value
    points: 1

  partial_out:
    intro: |
      ## Partialling out

      To find the coefficient on one feature $d$, regress $y$ on the other features $W$, and
      regress $d$ on $W$. Then regress the first residuals on the second.
    title: A coefficient through residuals
    ask: |
      Return the coefficient on the vector `d`, found in this way. The matrix `W` already holds a
      column of ones.
    answer: function
    points: 3

  raw_gap:
    title: The raw wage gap
    ask: |
      The table `wages` describes 526 American workers in 1976. `lwage` is the logarithm of the
      hourly wage, and `female` is 1 for women and 0 for men. Regress `lwage` on a constant and
      `female`, and give the coefficient on `female`.
    answer: value
    points: 1

  adjusted_gap:
    title: With controls
    ask: |
      Add five controls: the years of education (`educ`), of experience (`exper`) and with the
      present employer (`tenure`), and the squares of the last two (`expersq`, `tenursq`). Give the
      coefficient on `female` in that one regression.
    answer: value
    points: 2

  partialled_gap:
    title: By partialling out
    ask: Find that coefficient again with `partial_out`, where $W$ is the constant and the controls.
    answer: value
    points: 1

  wage_r_squared:
    title: How much is explained?
    ask: |
      Give the $R^2$ of the regression with controls. It has a constant, so use the usual *centred*
      definition: one minus the variance of the residuals over the variance of `lwage`.
    answer: value
    points: 1

  lasso_orthonormal:
    intro: |
      ## Two penalties

      For $\lambda > 0$, the *lasso* minimises $\frac{1}{2} \|y - Xb\|^2 + \lambda \sum_j |b_j|$, and
      *ridge* minimises $\frac{1}{2} \|y - Xb\|^2 + \frac{\lambda}{2} \sum_j b_j^2$. In this section
      $X^\top X = I$. Expand the squared error, and each problem splits into one for each $b_j$,
      which you can solve exactly. Do so: a numerical optimiser is not accurate enough.
    title: The lasso
    ask: Return the lasso's coefficients, with `lam` as $\lambda$.
    answer: function
    points: 3

  ridge_orthonormal:
    title: Ridge
    ask: Return the ridge coefficients.
    answer: function
    tolerance: 1.0e-3
    points: 2

  held_out_errors:
    title: On new data
    ask: |
      Fit both to `X` and `y`. Return their mean squared errors in predicting `y_new` from `X_new`,
      as the pair (lasso, ridge).
    answer: function
    points: 2

  lasso_or_ridge:
    title: Which, and when?
    ask: |
      Say what each penalty does to a small least-squares coefficient and to a large one. For what
      kind of true coefficients would you expect each to predict new data better?
    answer: written
    points: 2
    rubric:
      The lasso subtracts a constant and sets small ones to zero, while ridge scales all alike: 1
      The lasso suits a few large effects, and ridge many small ones: 1
    model: |
      The lasso moves each coefficient towards zero by $\lambda$ and stops there, so small ones
      vanish and large ones barely change. Ridge divides them all by $1 + \lambda$. The lasso wins
      when a few effects are large and the rest are zero; ridge wins when many are small.
