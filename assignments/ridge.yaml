title: Ridge regression and the SVD
intro: |
  The singular value decomposition shows what least squares does in each direction of the data,
  and what a penalty changes. You will use it to compare two estimators, then put a prediction
  interval to work on a disputed election.

  **The model.** $X$ is an $n \times p$ matrix with $n \ge p$, and
  $y \sim N(X\beta, \sigma^2 I)$. Unless a problem says otherwise, $X$ has full column rank.

  **The thin SVD** is $X = U D V^\top$. Here $U$ is $n \times p$ with $U^\top U = I$; $V$ is
  $p \times p$ with $V^\top V = V V^\top = I$; and $D$ is diagonal. Its diagonal is the vector $d$ of
  non-negative *singular values*.

  **Two estimators.** Ordinary least squares (OLS) gives $(X^\top X)^{-1} X^\top y$. Ridge
  regression, with a penalty $\lambda > 0$, gives $(X^\top X + \lambda I)^{-1} X^\top y$. For a fixed
  matrix $A$, $\mathrm{Var}(Ay) = A \, \mathrm{Var}(y) \, A^\top$.

  **Typing mathematics.** Some answers are formulas in a string. Write `X'` for a transpose,
  `A^-1` for an inverse, `I` for the identity, `lam` for $\lambda$ and `sigma2` for $\sigma^2$. Your
  feedback shows each formula as it was read, and in Python so does the self-check.

languages: [python, r]

data:
  votes: florida-votes-2000.csv

problems:
  thin_svd:
    intro: "## Least squares through the SVD"
    title: The thin SVD
    ask: |
      Return `(U, d, V)`, with $d$ as a vector, such that $X = U \, \mathrm{diag}(d) \, V^\top$ is a
      thin SVD. You may use a library, but read what it returns. Signs and order are up to you.
    answer: function
    points: 2

  ols_formula:
    title: The OLS estimate
    ask: Write the OLS estimate in terms of the SVD.
    answer: formula
    most_symbols: 6
    points: 2

  ols_variance_formula:
    title: Its variance
    ask: Write the $p \times p$ covariance matrix of the OLS estimate in terms of the SVD.
    answer: formula
    points: 2

  ridge_matrix:
    intro: "## Ridge"
    title: The matrix that ridge inverts
    ask: |
      Show that $X^\top X + \lambda I = V (D^2 + \lambda I) V^\top$. In this problem $X^\top X$ may be
      singular, so $D$ may have no inverse.
    answer: derivation
    points: 2

  ridge_variance:
    title: The variance of ridge
    ask: |
      Return the $p \times p$ covariance matrix of the ridge estimate. `lam` is $\lambda$ and
      `sigma2` is $\sigma^2$.
    answer: function
    points: 3

  variance_gap:
    title: Ridge varies less
    ask: |
      Let $S$ be the covariance matrix of the OLS estimate, and $R$ that of the ridge estimate.
      Reduce $S - R$ to a diagonal matrix between $V$ and $V^\top$. Inside `diag(...)`, arithmetic
      on the vector `d` is entry by entry.
    answer: derivation
    ends_in: [V, D, d, lam, sigma2]
    form: V diag(...) V'
    points: 3

  what_follows:
    title: What the two identities show
    ask: |
      Use your two derivations to explain why $X^\top X + \lambda I$ is invertible even when
      $X^\top X$ is not, and why $S - R$ is positive semi-definite.
    answer: written
    points: 2
    rubric:
      Its eigenvalues are each a squared singular value plus the penalty, so none is zero: 1
      Each diagonal entry of the gap is non-negative, and these are its eigenvalues: 1
    model: |
      Since $V$ is orthogonal, the diagonal entries in the middle are the eigenvalues. In the first
      identity they are $d_j^2 + \lambda \ge \lambda > 0$, so the matrix is invertible. In the second
      they are $\sigma^2 (1 / d_j^2 - d_j^2 / (d_j^2 + \lambda)^2)$, and $(d_j^2 + \lambda)^2 > d_j^4$
      makes each positive.

  why_standardise:
    title: Why standardise first?
    ask: Features are usually standardised before ridge, but need not be before OLS. Why?
    answer: written
    points: 2
    rubric:
      A coefficient's size depends on its feature's unit, and the penalty treats all alike: 1
      Rescaling leaves the OLS fit as it was, but changes the ridge fit: 1
    model: |
      Measuring a feature in metres instead of millimetres makes its coefficient a thousand times
      larger. OLS gives the same fitted values either way. Ridge charges for each squared
      coefficient at one rate, so it would shrink that feature far harder, only for its unit.

  hat_row_sums:
    intro: |
      ## The hat matrix

      The *hat matrix* $H = X (X^\top X)^{-1} X^\top$ turns $y$ into the fitted values.
    title: Its row sums
    ask: |
      The code below gives you a $5 \times 2$ matrix `X`. Compute the five row sums of the hat matrix
      twice: with a column of ones added to `X`, then for `X` as it is. Give the two vectors as a
      pair, in that order.
    answer: value
    points: 2

  row_sum_reason:
    title: Why they differ
    ask: Explain the pattern in the first vector, and why the second lacks it.
    answer: written
    points: 2
    rubric:
      The row sums are the hat matrix times the vector of ones: 1
      It projects onto the column space, which holds the ones only with an intercept: 1
    model: |
      The row sums are $H1$, the projection of the vector of ones onto the column space. With an
      intercept that vector is a column, so it projects onto itself and every sum is 1. Without,
      it lies outside the space and is moved.

  u_products:
    title: The two products of U
    ask: |
      Take $U$ from the thin SVD of your `X`, with no column of ones. Give the pair of matrices
      $(U U^\top, U^\top U)$, and compare the first with $H$.
    answer: value
    points: 2

  hat_matrix:
    title: The hat matrix through the SVD
    ask: Substitute the SVD, and show that $H = U U^\top$ for every $X$ of full column rank.
    answer: derivation
    points: 2

  votes_plot:
    intro: |
      ## Florida, 2000

      In the 2000 presidential election, one Florida county used a ballot on which a vote meant for
      Al Gore could easily go to Pat Buchanan. The table `votes` has a row for each of the 67
      counties: its name in `County`, and the votes for George W. Bush and for Buchanan in
      `Bush2000` and `Buchanan2000`.
    title: Look first
    ask: |
      Draw a scatter plot of Buchanan's votes (vertical) against Bush's (horizontal), with a point
      for each county. Label both axes.
    answer: plot
    points: 2

  outlier_county:
    title: The outlier
    ask: Which county lies far from the pattern of the others?
    answer: text
    points: 0.25  # Later problems are named for the county, so the credit for it is in `r_squared`.

  outlier_description:
    title: Describe it
    ask: Describe the pattern, and how that county departs from it. Give its two vote counts.
    answer: written
    points: 1
    rubric:
      Describes a rising pattern whose spread grows: 0.5
      Gives the counts, and says that Buchanan's is several times what the pattern suggests: 0.5
    model: |
      Buchanan's vote rises with Bush's, and spreads out as counties grow. Palm Beach gave Bush
      152,846 votes and Buchanan 3,407, where counties of its size gave Buchanan about 500 to 1,000.

  r_squared:
    title: Four models
    ask: |
      Leave that county out of every fit from here on. With $x$ for Bush's votes and $y$ for
      Buchanan's, fit four lines by least squares, each with an intercept:

      1. $y$ on $x$
      2. $\log y$ on $x$
      3. $y$ on $\log x$
      4. $\log y$ on $\log x$

      Give their four values of $R^2$, in this order, each on the scale on which it was fitted.
    answer: value
    points: 2.75

  best_model:
    title: Choose a model
    ask: |
      Plot each model's residuals against its fitted values. Which comes closest to a straight line
      with errors of constant variance?
    answer: choice
    options:
      1: y ~ x
      2: log y ~ x
      3: y ~ log x
      4: log y ~ log x
    points: 1

  model_reason:
    title: Defend it
    ask: Say what you saw in the residual plots. Could $R^2$ alone have made the choice?
    answer: written
    points: 2
    rubric:
      Rests the choice on curvature and spread in the residual plots: 1.5
      Says that R-squared cannot rank a model of y against a model of log y: 0.5
    model: |
      The residuals of model 1 fan out, and those of models 2 and 3 bend. Model 4's form a level
      band. $R^2$ could not have decided: it is a share of the outcome's variance, and $y$ and
      $\log y$ are different outcomes.

  prediction_interval:
    title: A prediction interval
    ask: |
      Fit a line with an intercept to the vectors `x` and `y`. A new observation at $x_0$ differs
      from the fitted value there by its own noise and by the error in the fit. That difference has
      variance
      $$\sigma^2 \left( 1 + \frac{1}{n} + \frac{(x_0 - \bar x)^2}{\sum_i (x_i - \bar x)^2} \right).$$
      Estimate $\sigma^2$ without bias from the residuals, and use the $t$ distribution with the
      matching degrees of freedom (`scipy.stats.t` in Python, `qt` in R). Return `(low, high)`, the
      symmetric interval that holds the new observation with probability `level`, a fraction such
      as 0.95.
    answer: function
    forbid: [predict, get_prediction, wls_prediction_std]
    points: 3

  palm_beach_prediction:
    title: The county's expected count
    ask: |
      Use your chosen model, fitted to the other 66 counties, to predict Buchanan's votes in the
      outlying county from Bush's votes there. Give the answer in votes: if your model predicts a
      logarithm, simply exponentiate it.
    answer: value
    points: 2

  palm_beach_interval:
    title: How far off could it be?
    ask: Give the same model's 95% prediction interval for that county, as `(low, high)` in votes.
    answer: value
    points: 3

  votes_beyond:
    title: The count against the interval
    ask: |
      Subtract the top of your interval from the number of votes that Buchanan received there. Keep
      the sign.
    answer: value
    points: 1

  supports_miscast:
    title: The verdict
    ask: What does your analysis say about the claim that votes in that county were miscast?
    answer: choice
    options:
      a: It supports the claim, since the count is far more than chance explains.
      b: It does not support the claim, since the count is within the interval.
      c: It proves that the ballot caused the extra votes.
    points: 1
