title: Matrix calculus
intro: |
  Nearly every estimator in this course comes from setting a gradient to zero. You will start with
  small cases by hand, prove two rules, and apply them to four estimators.

  **Notation.** Vectors are columns, and in code they are one-dimensional NumPy arrays. The
  *gradient* of a function $f(x)$ is the vector of its partial derivatives
  $\partial f / \partial x_j$. Its *Hessian* is the matrix of second derivatives. The *Jacobian* of a
  function with several outputs has $\partial f_i / \partial x_j$ in row $i$ and column $j$.

  **A way to find gradients.** If $f(x + h) - f(x)$ equals $g^\top h$ plus terms of second order in
  $h$, then $g$ is the gradient at $x$.

  **Answers by hand** use your own numbers, which the cell above the answer prints. Type a vector
  as `[1, 2]`, a matrix as `[[1, 2], [3, 4]]` and a fraction as `7/3`.

  **Typing mathematics.** Some answers are formulas in a string. Write `X'` for a transpose,
  `A^-1` for an inverse, `I` for the identity, `||v||` for a length, `diag(v)` for a diagonal matrix,
  and Greek letters by name. The self-check shows your formula as it was read.

problems:
  linear_gradient:
    intro: "## By hand"
    title: A linear function
    ask: For your $a$, give the gradient of $f(x) = a^\top x$ at your point $x$.
    answer: value
    points: 1

  quadratic_gradient:
    title: A quadratic form
    ask: |
      For your $A$, write out $f(x) = x^\top A x$ in terms of $x_1$ and $x_2$. Give its gradient at
      your point $x$.
    answer: value
    points: 2

  quadratic_hessian:
    title: Its Hessian
    ask: Give the $2 \times 2$ Hessian of the same function.
    answer: value
    points: 1

  component_gradient:
    title: A quadratic in components
    ask: |
      With your $c = (c_1, c_2, c_3)$, let $f(x) = c_1 x_1^2 + c_2 x_1 x_2 + c_3 x_2^2$. Give its
      gradient at your point $x$.
    answer: value
    points: 1

  jacobian:
    title: A Jacobian
    ask: |
      Return the $2 \times 2$ Jacobian of $f(x) = (x_1 x_2, \; x_1 + x_2^2)$ at the point
      `x` $= (x_1, x_2)$.
    answer: function
    points: 2

  linear_formula:
    intro: |
      ## Two rules

      Now $a$ and $x$ have any length, and $A$ is any square matrix. It need not be symmetric.
    title: The linear rule
    ask: What is the gradient of $a^\top x$ with respect to $x$?
    answer: formula
    points: 1

  quadratic_formula:
    title: The quadratic rule
    ask: What is the gradient of $x^\top A x$ with respect to $x$?
    answer: formula
    points: 2

  first_order_change:
    title: Prove both
    ask: |
      Let $f(x) = a^\top x + x^\top A x$, and let $g$ be the sum of your last two answers. Prove
      both rules at once, by showing that $f(x + h) - f(x) = g^\top h + h^\top A h$.
    answer: derivation
    points: 3

  squared_error_change:
    intro: |
      ## Least squares

      $X$ is an $n \times p$ matrix and $y$ a vector of length $n$. The *squared error* is
      $S(\beta) = \|y - X\beta\|^2$.
    title: The gradient of the squared error
    ask: |
      Show that $S(\beta + h) - S(\beta) = -2 h^\top X^\top (y - X\beta) + \|Xh\|^2$. The gradient
      can be read off the first term.
    answer: derivation
    points: 3

  normal_equations:
    title: The normal equations
    ask: |
      Suppose that the gradient of $S$ is zero at $\beta$. Show that $X^\top y = X^\top X \beta$,
      by showing that the difference of the two sides is a multiple of the gradient, and so zero.
      You may call the gradient $g$.
    answer: derivation
    points: 1

  hessian_form:
    title: The Hessian of the squared error
    ask: |
      Let $H$ be the Hessian of $S$. Find it, and show that $v^\top H v = 2 \|Xv\|^2$ for every
      vector $v$.
    answer: derivation
    points: 2

  unique_minimum:
    title: One minimum
    ask: |
      Suppose that $X$ has full column rank. Explain why $H$ is positive definite, and why $S$ then
      has exactly one minimum.
    answer: written
    points: 2
    rubric:
      Full rank means that Xv is non-zero for non-zero v, so the form is positive: 1
      The error is strictly convex, or rises along every step from the stationary point: 1
    model: |
      At full column rank $Xv = 0$ only for $v = 0$, so $v^\top H v > 0$ for every other $v$. Then
      $X^\top X$ is invertible and the gradient vanishes at one point. Any step $h$ from there adds
      $\|Xh\|^2 > 0$ to the error, so that point is the only minimum.

  error_gradient:
    title: A gradient from two summaries
    ask: |
      You have four points $(x_i, y_i)$. The matrix $X$ has a column of ones, then $x$, so that
      $\beta$ is (intercept, slope). By hand, form $X^\top X$ and $X^\top y$, and give the gradient
      of $S$ at $\beta = b$, your third vector.
    answer: value
    points: 2

  stationary_point:
    title: Where it vanishes
    ask: For the same four points, at which (intercept, slope) is the gradient zero?
    answer: value
    points: 2

  coefficient_shift:
    title: Moving one point
    ask: |
      Raise the last of your four outcomes by 1, and refit. By how much do the intercept and the
      slope change? Give the two changes, new minus old.
    answer: value
    points: 2

  sensitivity:
    title: Moving any point
    ask: |
      For any `X` of full column rank, return the $p \times n$ Jacobian of the least-squares
      coefficients with respect to $y$. Add no column of ones.
    answer: function
    points: 2

  ridge_formula:
    intro: |
      ## Ridge and weights

      The *ridge* estimate minimises $\|y - X\beta\|^2 + \lambda \|\beta\|^2$, for some
      $\lambda > 0$. The *weighted* estimate minimises $\sum_i w_i (y_i - x_i^\top \beta)^2$, where
      $x_i$ is row $i$ of $X$ and each weight $w_i$ is positive. Neither adds a column of ones.
    title: The ridge estimate
    ask: |
      Set the gradient to zero, and solve for the ridge estimate. Your formula must hold even when
      the columns of $X$ are dependent.
    answer: formula
    points: 2

  ridge_estimate:
    title: Ridge in code
    ask: Return the ridge estimate, with `lam` as $\lambda$. The columns of `X` may be dependent.
    answer: function
    points: 2

  weighted_formula:
    title: The weighted estimate
    ask: |
      Solve for the weighted estimate, when $X$ has full column rank. $W$ is the diagonal matrix of
      the weights.
    answer: formula
    points: 2

  weighted_estimate:
    title: Weights in code
    ask: Return the weighted estimate. `w` is the vector of weights.
    answer: function
    points: 2

  weighted_effect:
    title: Inverse-propensity weights
    ask: |
      In a study, $T_i$ is 1 if unit $i$ was treated and 0 if not, and $e_i$ is the probability that
      it would be treated. Weight each unit by one over the probability of the treatment that it
      did get. Regress $y$ on a column of ones and $T$ with these weights, and return the
      coefficient on $T$.
    answer: function
    points: 2

  hajek_reason:
    title: The Hájek estimate
    ask: |
      The *Hájek estimate* is the weighted mean of $y$ among the treated, minus that among the
      untreated. Explain why your coefficient equals it.
    answer: written
    points: 2
    rubric:
      The loss splits into a sum for each group, each with its own free level: 1
      A weighted sum of squares is least at the weighted mean, and the slope is the difference: 1
    model: |
      The fit is $\beta_0$ for the untreated and $\beta_0 + \beta_1$ for the treated, so each group
      has a level of its own and the loss splits in two. Setting the derivative of
      $\sum_i w_i (y_i - m)^2$ to zero gives the weighted mean. So $\beta_1$ is the difference of
      the two weighted means.

  logit_gradient_formula:
    intro: |
      ## Likelihoods

      In *logistic regression* each $y_i$ is 0 or 1, and is 1 with probability
      $\mu_i = 1 / (1 + \exp(-x_i^\top \beta))$. The *log-likelihood* is
      $$\ell(\beta) = \sum_i \left( y_i \log \mu_i + (1 - y_i) \log (1 - \mu_i) \right).$$
    title: Its gradient
    ask: Write the gradient of $\ell$ with respect to $\beta$. $\mu$ is the vector of probabilities.
    answer: formula
    points: 2

  logit_hessian_formula:
    title: Its Hessian
    ask: Write the Hessian of $\ell$. Inside `diag(...)`, a product with `*` is entry by entry.
    answer: formula
    points: 2

  logit_gradient:
    title: The gradient in code
    ask: Return the gradient of $\ell$ at `beta`.
    answer: function
    points: 2

  logit_hessian:
    title: The Hessian in code
    ask: Return the $p \times p$ Hessian of $\ell$ at `beta`.
    answer: function
    points: 2

  logit_shape:
    title: Its shape
    ask: What does the sign of $v^\top H v$, for this Hessian, tell you that $\ell$ is?
    answer: choice
    options: [convex, concave, neither]
    points: 1

  variance_mle:
    title: The error variance
    ask: |
      A linear model with $k$ coefficients and normal errors leaves the residuals $e$. Apart from a
      constant, its log-likelihood is
      $-\frac{n}{2} \log \sigma^2 - \frac{e^\top e}{2 \sigma^2}$. Which $\sigma^2$ maximises it?
    answer: formula
    points: 2

  mle_bias:
    title: Is it biased?
    ask: The estimate $e^\top e / (n - k)$ is unbiased. What follows for the one that you found?
    answer: choice
    options:
      a: On average it is too small.
      b: It is unbiased too.
      c: On average it is too large.
    points: 1

  central_gradient:
    intro: |
      ## Checking a gradient

      A *central difference* approximates $\partial f / \partial x_j$ by the slope of $f$ between
      two points: $x$ with entry $j$ lowered by $h$, and $x$ with entry $j$ raised by $h$.
    title: Central differences
    ask: |
      Return the central-difference approximation, with step `h`, to the gradient of
      $f(x) = \log \sum_j \exp(x_j)$ at `x`.
    answer: function
    points: 2
