title: "Lab: least squares on a computer"
intro: |
  On paper, the least-squares estimate is $\theta = (X^\top X)^{-1} X^\top Y$. A computer keeps only
  about 16 digits, so how you evaluate that matters. You will fit one model in three ways, break
  the formula on purpose, and see where the time goes on a large problem.

  **Notation.** $X$ is an $n \times p$ matrix of features and $Y$ the vector of $n$ responses. No
  model in this lab has an intercept. The *mean squared loss* of $\theta$ is
  $\frac{1}{n} \|Y - X\theta\|^2$, and the estimate solves the *normal equations*
  $X^\top X \theta = X^\top Y$.

  Later problems build on earlier ones, so leave your calculations in their cells.

variants: 12

problems:
  X:
    intro: "## Three ways to one fit"
    title: The features
    ask: |
      The next cell gives you your own `table`, with 1,000 rows, the features `x1` to `x10` and the
      response `y`. Take out the features, in that order, as a NumPy array.
    answer: value
    points: 1

  Y:
    title: The response
    ask: Take out the response, as a one-dimensional array.
    answer: value
    points: 1

  gram:
    title: The Gram matrix
    ask: Compute $X^\top X$.
    answer: value
    points: 1

  theta_inverse:
    title: By inverting
    ask: Compute the estimate from its formula, with `np.linalg.inv`.
    answer: value
    points: 2

  loss:
    title: Its loss
    ask: Compute the mean squared loss of `theta_inverse`.
    answer: value
    points: 1

  least_squares:
    title: Without inverting
    ask: |
      Solving a system is faster and more accurate than inverting its matrix. Return the
      least-squares estimate for the features `A` and the response `b`, by solving the normal
      equations with `np.linalg.solve`.
    answer: function
    forbid: [inv, pinv, pinvh]
    points: 2

  theta_solve:
    title: By solving
    ask: Use that function to compute the estimate for `X` and `Y`.
    answer: value
    points: 1

  gaps:
    title: How far apart?
    ask: |
      Give a pair: the Euclidean length of `theta_inverse - theta_solve`, and that length divided by
      the length of `theta_solve`. Both are rounding error, so they differ between computers: leave
      the calculation in the cell.
    answer: value
    points: 2

  theta_sklearn:
    title: With scikit-learn
    ask: Fit the same model with scikit-learn's `LinearRegression`, and give its ten coefficients.
    answer: value
    points: 2

  loss_sklearn:
    title: Its loss
    ask: Compute the mean squared loss of that fit.
    answer: value
    points: 1

  design:
    intro: |
      ## Breaking the formula

      The *condition number* of a matrix is its largest singular value over its smallest. Solving a
      system whose condition number is $10^k$ can cost $k$ of the computer's 16 digits.
    title: Five people
    ask: |
      The next cell gives you `people`. Two of them share a name and a height. Build a
      $5 \times 5$ array of floats with a row for each person, in the table's order. It has a column
      for the height, and a *one-hot* column for each name: 1 for the people with that name, and 0
      for the rest. The columns may come in any order.
    answer: value
    points: 2

  singular_inverse:
    title: Try to invert
    ask: |
      With `design` as $X$, try to invert $X^\top X$ (inside `try`, in case it fails). What happens,
      and why?
    answer: written
    points: 2
    rubric:
      Reports an error, or a matrix of huge and meaningless entries: 1
      Explains that the columns are dependent, or that two equal rows leave rank 4: 1
    model: |
      NumPy either raises `LinAlgError` or returns entries near $10^{15}$. Two rows are equal, so
      the five columns have rank 4: the height is a combination of the name columns. No inverse
      exists, and any that comes back is made of rounding error.

  perturbed:
    title: A tiny perturbation
    ask: |
      The next cell gives you `noise`, a $5 \times 5$ array of standard normal draws. Give `design`
      plus $10^{-15}$ times `noise`.
    answer: value
    points: 2

  reruns:
    title: What the reruns show
    ask: |
      In a new cell, solve the square system with the matrix `perturbed` and the right-hand side
      `people["weight"]`. Do the same a few more times with fresh draws in place of `noise`, under
      other names. (Now and then NumPy will still call a matrix singular; that costs you nothing.)
      What happens to the solution from one draw to the next? Has the perturbation fixed anything?
    answer: written
    points: 2
    rubric:
      Reports that the solution changes wildly between runs: 1
      Concludes that the noise decides it, so the data still do not determine it: 1
    model: |
      The entries change completely each time, and are huge if the two alike people differ in
      weight. The matrix is now invertible, but only through the noise, so the noise picks the
      solution. The data say no more about it than before.

  condition_numbers:
    title: Condition numbers
    ask: |
      Give three condition numbers (`np.linalg.cond`): of `design`, of `perturbed`, and of `design`
      plus $10^{-3}$ times `noise`. The first two are so large that their digits differ between
      computers; the third is the same on all.
    answer: value
    points: 1

  large_errors:
    intro: "## A large fit"
    title: Recovering the truth
    ask: |
      Draw a problem with 20,000 rows and 200 features, with exactly these lines:

      ```python
      draws = np.random.RandomState(7)
      features = draws.randn(20_000, 200)
      truth = draws.randn(200)
      response = features @ truth + draws.randn(20_000)
      ```

      Fit the response on the features, and give the 200 errors: estimate minus truth.
    answer: value
    points: 3

  error_histogram:
    title: The errors
    ask: Draw a histogram of your `large_errors`, and label both axes.
    answer: plot
    points: 2

  timings:
    title: Where the time goes
    ask: |
      Time five steps of that fit with `time.perf_counter`: *draw* for drawing the data, *gram* for
      $X^\top X$, *moment* for $X^\top Y$, *solve* for solving the system, and *predict* for
      $X\theta$. Report the five times, and leave your code in a cell. How fast your computer is does
      not affect your mark.
    answer: written
    points: 1
    rubric:
      Reports a time for each of the five steps, with the code that took it: 1
    model: |
      Read the clock before and after each step. The seconds depend on the computer. Drawing and the
      Gram matrix usually take tens of milliseconds, and the other three a few or less.

  step_growth:
    title: A larger problem still
    ask: |
      The next cell gives you two whole numbers. Suppose that $n$ is multiplied by `more_rows` and
      $p$ by `more_features`. By what factor does each step's arithmetic grow? Count only the
      leading term of the schoolbook method, with Gaussian elimination for the system. Give a dict
      with the keys `"draw"`, `"gram"`, `"moment"`, `"solve"` and `"predict"`.
    answer: value
    points: 1

  dominant_step:
    title: Which step dominates?
    ask: |
      When $p$ is large and $n$ is far larger, which step needs the most arithmetic? Go by your
      counts: at this lab's size, the clock may disagree.
    answer: choice
    options: [draw, gram, moment, solve, predict]
    points: 1
