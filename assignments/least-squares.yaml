title: Least squares
intro: |
  Least squares picks the weights whose predictions are closest to the data. Here you work out
  why it behaves as it does, use it on restaurant tips, and compare it with another loss.

  **Notation.** $X$ is an $n \times p$ matrix with a row for each observation, $y$ holds the $n$
  outcomes and $w$ the $p$ weights. Vectors are columns, and in code they are one-dimensional NumPy
  arrays. The *least-squares* weights minimise $\|y - Xw\|^2$, and so satisfy the *normal
  equations* $X^\top X w = X^\top y$. An *intercept* is the weight on a column of ones.

  **Typing mathematics.** Some answers are formulas in a string. Write `X'` for a transpose,
  `A^-1` for an inverse, `sum_i` for a sum over $i$, and `1` for a vector of ones. The self-check
  shows your formula as it was read.

data:
  tips: tips.csv

problems:
  gradient:
    intro: "## The gradient"
    title: The gradient of a squared length
    ask: |
      Return the gradient of $f(w) = w^\top X^\top X w$ with respect to $w$, as a vector of length
      $p$.
    answer: function
    points: 2

  sum_over_rows:
    title: One row at a time
    ask: |
      Let $r_i$ be row $i$ of $X$, written as a column. Show that
      $w^\top X^\top X w = \sum_i (r_i^\top w)^2$.
    answer: derivation
    points: 2

  gradient_over_rows:
    title: The gradient, one row at a time
    ask: |
      Let $g$ be the gradient from problem 1. Starting from your matrix formula for it, show that
      it is a sum with one term for each row.
    answer: derivation
    milestones:
      - {say: Show where the sum comes from before you reach the goal, uses: [sum]}
    points: 2

  column_products:
    intro: |
      ## Orthogonality

      Two vectors are *orthogonal* when their dot product is zero.
    title: Orthogonal to every column
    ask: |
      The next cell gives you a matrix $A$ and two vectors, one of which is orthogonal to both
      columns of $A$. Show which, by hand: work out $A^\top u$ and $A^\top v$, and give them in
      that order, as in `([1, 2], [3, 4])`.
    answer: value
    points: 2

  ones_product:
    title: Multiplying by ones
    ask: |
      A vector $b$ has $n$ entries, whose mean is $m$. What is $1^\top b$?
    answer: formula
    points: 1

  residual_orthogonality:
    title: Residuals are orthogonal to the columns
    ask: |
      Let $w$ be the least-squares weights. Use the normal equations to show that
      $X^\top (y - Xw) = 0$.
    answer: derivation
    points: 2

  residual_sum:
    title: Residuals sum to zero
    ask: |
      The *residuals* are $e = y - Xw$, with $w$ as above. Suppose that the first column of $X$ is
      all ones, so that $Xu = 1$ for $u = (1, 0, \dots, 0)$. Show that $1^\top e = 0$.
    answer: derivation
    points: 2

  residuals:
    title: Computing residuals
    ask: |
      Here `X` has no column of ones. Fit $y$ by least squares on the columns of `X` and an
      intercept, and return the $n$ residuals: $y$ minus the fit.
    answer: function
    points: 3

  through_the_origin:
    title: Without an intercept
    ask: |
      Now the model has no intercept: no column of $X$ is constant. Which of these conditions, each
      on its own, still force the residuals to sum to zero?
    answer: choice
    several: true
    options:
      a: None is needed, since they always sum to zero.
      b: The entries of y sum to zero.
      c: The entries of each column sum to zero.
      d: The entries of y sum to zero, and so do those of each column.
      e: Two of the columns add up to a column of ones.
    points: 1

  origin_reason:
    title: Why
    ask: Explain your choice. Which step of your proof is lost, and how can the sum be zero anyway?
    answer: written
    points: 2
    rubric:
      Says that residuals are orthogonal only to the columns, and the ones are no longer a column: 1
      Says when the sum is zero anyway, such as ones in the column space, or centred data: 1
    model: |
      The normal equations make $e$ orthogonal to the columns of $X$ and to nothing else. Without
      an intercept the vector of ones need not lie in their span, so $1^\top e$ is free. It is
      still zero if the ones do lie in that span, if $y$ and every column are centred, or by luck.

  balanced_example:
    title: Balanced without an intercept
    ask: |
      Find data for which the least-squares line through the origin, $y \approx wx$, is not an
      exact fit, and yet its residuals sum to zero. Give a pair `(x, y)` of lists of the same
      length, 3 or more. `x` may not be constant. Use exact numbers, not rounded ones.
    answer: example
    points: 3

  tip_at_350:
    intro: |
      ## Predicting tips

      The table `tips` has one waiter's record of 225 meals: the `total_bill` and the `tip` in
      dollars, the `day`, and the `size` of the party. Write `tips["size"]`, since `tips.size`
      means something else to pandas. Every model below is fitted by least squares to all rows.
    title: A straight line
    ask: Fit the tip on the bill, with an intercept. What tip does it predict for a bill of 350 dollars?
    answer: value
    points: 2

  extrapolation:
    title: Can it be trusted?
    ask: Is that prediction reliable? Look at the bills in the data before you answer.
    answer: written
    points: 1
    rubric:
      Notes that 350 is far beyond the largest bill, so the line is untested there: 1
    model: |
      No. The largest bill is about 51 dollars, so nothing in the data says that tips stay on this
      line for a bill seven times as large.

  tip_weights:
    title: Adding the party's size
    ask: |
      Now fit the tip on the bill and the size. Give three weights: the intercept, the bill's and
      the size's, in that order.
    answer: value
    points: 2

  tip_errors:
    title: Did it help?
    ask: |
      Give the mean squared error of each model on these 225 meals, as a pair: first the bill
      alone, then the bill and the size.
    answer: value
    points: 2

  standardised_weights:
    title: On a common scale
    ask: |
      Standardise the bill and the size: subtract the mean, and divide by the standard deviation
      computed with $n$ in the denominator (`ddof=0`). Leave the tip as it is, and refit. Give the
      intercept, the bill's weight and the size's weight.
    answer: value
    points: 2

  stronger_feature:
    title: Which matters more?
    ask: Which feature moves the predicted tip more, over the range in which it varies?
    answer: choice
    options: [bill, size]
    points: 1

  quartic_error:
    title: A polynomial
    ask: |
      Drop the size, and fit the tip by a polynomial of degree 4 in the bill. Give its mean squared
      error.

      The powers of the bill differ enormously in size, and scikit-learn's `LinearRegression` then
      discards some of them without a word. Use `np.polyfit` or `np.linalg.lstsq`, or measure the
      bill in tens of dollars.
    answer: value
    tolerance: 1.0e-5
    points: 2

  quartic_at_350:
    title: The polynomial's prediction
    ask: What tip does the polynomial predict for a bill of 350 dollars?
    answer: value
    tolerance: 1.0e-5
    points: 1

  overfitting:
    title: Lower error, better model?
    ask: The polynomial has the lowest error so far. Why does that not make it the best model?
    answer: written
    points: 2
    rubric:
      Says that adding features can never raise the error on the data used to fit: 1
      Points to new data as the test, or to the absurd prediction: 1
    model: |
      The polynomial contains the line as a special case, so its error on these meals could not
      have been higher, whatever the truth. Its extra terms follow noise, as the tip of thousands
      of dollars shows. Models should be compared on meals that were not used to fit them.

  day_intercepts:
    title: An intercept for each day
    ask: |
      Fit the tip on the bill and three *one-hot* columns, each of which is 1 on one day and 0 on
      the others. Leave out the size and the column of ones. Give each day's intercept, as a dict
      with the keys `"Thur"`, `"Sat"` and `"Sun"`.
    answer: value
    points: 2

  plane_by_hand:
    intro: |
      ## Least absolute deviations

      The *mean absolute error* of the plane $z = ax + by + c$ on $n$ points is
      $\frac{1}{n} \sum_i |z_i - (a x_i + b y_i + c)|$. No formula minimises it, but some best plane
      always passes through three of the points. So we can try every triplet.
    title: A plane through three points, by hand
    ask: |
      The next cell gives you three points $(x, y, z)$. Work out the plane through them by hand,
      and give `(a, b, c)`.
    answer: value
    points: 2

  plane_through:
    title: A plane through any three points
    ask: |
      Each of `A`, `B` and `C` is an array $(x, y, z)$. Return $(a, b, c)$ for the plane through
      them. You may assume that there is exactly one.
    answer: function
    points: 2

  lad_plane:
    title: The best plane
    ask: |
      `points` is an $n \times 3$ array with a row $(x, y, z)$ for each point, and $n \le 15$.
      Return $(a, b, c)$ for a plane with the smallest mean absolute error. If several tie, any of
      them is right.

      A triplet is *degenerate* if its three $(x, y)$ lie on one line. It gives no single plane, so
      skip it. Rounding can make its determinant tiny rather than zero: treat a size below
      $10^{-6}$ as zero.
    answer: function
    points: 4

  degenerate_triplets:
    title: How many triplets are degenerate?
    ask: |
      Take the first 50 rows of `tips` as points, with the bill as $x$, the size as $y$ and the tip
      as $z$. How many of their 19,600 triplets are degenerate? (Trying them all takes about a
      second.)
    answer: value
    points: 1

  tips_plane:
    title: The best plane for the tips
    ask: Give $(a, b, c)$ for the plane with the smallest mean absolute error on those 50 points.
    answer: value
    tolerance: 5.0e-4
    points: 2

  tips_plane_error:
    title: Its error
    ask: What is that plane's mean absolute error on those points?
    answer: value
    tolerance: 1.0e-5
    points: 1
