# Model-written answers to the shipped derivations, in the styles of strong, average and terse work.

honest:
  sum_over_rows:
    - w'X'Xw = ||Xw||^2 = sum_i (r_i'w)^2
    - |
      w'X'Xw
      = w' (sum_i r_i r_i') w
      = sum_i (r_i' w)^2
    - |
      sum_i (r_i'w)^2
      ||Xw||^2
      w'X'Xw
    - |
      w'X'Xw = (Xw)'(Xw) (r_i'w is (Xw)_i)
      = sum_i (r_i'w)^2
    - |
      w'X'Xw = ||Xw||^2 \text{since } r_i \text{ is}
      = sum_i (r_i'w)^2
    - w'X'Xw = \underbrace{(Xw)^{T}}_{z^T} Xw = \sum_i (r_i'w)^2
    - |
      w'X'Xw = ||Xw||^2
      Each entry of Xw is a dot product.
      = sum_i (r_i'w)^2
    - |
      Let z = Xw
      w'X'Xw = z'z = sum_i z_i^2 = sum_i (r_i'w)^2
    - |
      (Xw)_i = r_i'w
      w'X'Xw = (Xw)^T(Xw) = sum_i (r_i'w)^2
    - |
      X'X = sum_i r_i r_i'
      w'X'Xw = sum_i (w'r_i)(r_i'w) = sum_i (r_i'w)^2
    - w'X'Xw = (Xw)·(Xw) = Σ_i (r_i·w)²
    - w'X'Xw = np.dot(X @ w, X @ w) = sum((r[i] @ w)**2 for i in range(n))
    - |
      w'X'Xw
      = sum_j sum_k w_j (sum_i X_ij X_ik) w_k
      = sum_i (sum_j X_ij w_j)(sum_k X_ik w_k)
      = sum_i (r_i'w)^2
    - |
      Let z = Xw, so z_i = r_i'w.
      w'X'Xw = z'z = sum_i (r_i'w)^2
    - w'X'Xw = <Xw, Xw> = sum_k (x_k'w)^2
  gradient_over_rows:
    - g = 2X'Xw = 2 sum_i r_i r_i' w = sum_i 2 (r_i'w) r_i
    - g = 2X'(Xw) = 2 sum_i r_i (Xw)_i = 2 sum_i (w'r_i) r_i
    - g = \nabla_w w^T X^T X w = \nabla_w \sum_i (r_i^T w)^2 = \sum_i 2 (r_i^T w) r_i
    - g = (X'X + X'X)w = 2(Σ_i r_i r_iᵀ)w = 2 Σ_i (r_iᵀw) r_i
    - g = 2*X.T@X@w = 2*sum(np.outer(r[i], r[i]) for i in range(n)) @ w = sum_i 2 (r_i'w) r_i
  residual_orthogonality:
    - X'(y - Xw) = X'y - X'Xw = 0 (by the normal equations)
    - |
      X.T @ (y - X@w) = X.T @ y - X.T @ y   (normal equations)
      = 0
    - |
      X'(y - Xw)
      = X'y - X'Xw (distribute X')
      = 0_p
    - |
      X'(y - Xw) = X'y - X'Xw
      By the normal equations, X'Xw = X'y, so
      X'y - X'Xw = 0
    - X'(y - Xw) = X'(y - X(X'X)^-1X'y) = (X' - X')y = 0
    - X'(y - Xw) = X'y - X'X inv(X'X) X'y = 0
    - X'Xw = X'y => X'y - X'Xw = 0 => X'(y - Xw) = 0
    - |
      e = y - Xw
      X'e = X'y - X'Xw = 0
  residual_sum:
    - 1'e = u'X'e = u'0 = 0
    - X'e = 0; 1'e = u'(X'e) = 0
    - |
      1 = Xu
      1'e = u'X'e = 0
    - 1'e = 1'(y - Xw) = (Xu)'(y - Xw) = 0
    - 1'e = e'Xu = (X'e)'u = 0
    - 1'e = 1'y - 1'Xw = u'X'y - u'X'Xw = u'X'y - u'X'y = 0
    - sum_i e_i = 1ᵀe = uᵀ(Xᵀy − XᵀXw) = 0
  error_orthogonality:
    - E[(Y - b'X)X] = E[XY] - E[XX']b = E[XY] - E[XY] = 0
    - E[(Y - b'X)X] = E[YX - (b'X)X] = E[YX] - E[YX] = 0
    - |
      b = E[XX']^-1 E[XY]
      E[(Y - b'X)X] = E(XY) - E(XX') inv(E(XX')) E(XY) = 0
    - |
      Q = E[XX']
      E[(Y - b'X)X] = E[XY] - Qb = E[XY] - Q Q^-1 E[XY] = 0
  analysis_of_variance:
    - E[Y^2] = E[(b'X + e)^2] = E[(b'X)^2 + 2 e b'X + e^2] = E[(b'X)^2] + E[e^2]
    - E[Y²] = b'E[XX']b + 2b'E[Xe] + E[e²] = E[(b'X)²] + E[e²]
    - |
      E[Y^2] = E[(b'X)^2] + E[b'Xe] + E[eX'b] + E[e^2]
      E[Xe] = 0
      E[Y^2] = E[e^2] + E[(X'b)^2]
    - |
      E[Y^2]
      = E[Y(b'X + e)]
      = E[Y b'X] + E[Ye]
      = E[(b'X)^2] + E[e b'X] + E[b'X e] + E[e^2]
      = E[(b'X)^2] + E[e^2]
  ridge_matrix:
    - X'X + lam I = VD^2V' + lam I = V(D^2 + lam I)V'
    - |
      X'X + lam I
      = t(U %*% D %*% t(V)) %*% U %*% D %*% t(V) + lam * diag(p)
      = V %*% (D^2 + lam * diag(p)) %*% t(V)
    - V(D² + λI)V' = VD²V' + λVV' = VDU'UDV' + λI = X'X + λI
    - |
      X'X = VDU'UDV' = VD^2V'
      lam I = V (lam I) V'
      X'X + lam I = VD^2V' + V(lam I)V' = V(D^2 + lam I)V'
    - X'X + lam I = V(DU'UD + lam I)V' = V(D'D + lam I)V'
    - |
      LHS = X'X + lam I = V D D V' + lam I
      RHS = V(D^2 + lam I)V' = V D^2 V' + lam I
  variance_gap:
    - S-R = sigma2 V (D^-2 - D^2 (D^2 + lam I)^-2) V'
    - S-R = V diag(sigma2 (2 lam d^2 + lam^2)/(d^2 (d^2+lam)^2)) V'
    - |
      S = sigma2 (X'X)^-1 = sigma2 V D^-2 V'
      R = sigma2 V diag(d^2/(d^2+lam)^2) V'
      S - R = σ² V diag(1/d² − d²/(d²+λ)²) V'
    - |
      A = (X'X + lam I)^-1 X'
      S - R = sigma2 ((X'X)^-1 - AA') = sigma2 V diag(d^-2 - (d/(d^2 + lam))^2) V'
    - S - R = sigma2 * V %*% diag(1/d^2 - d^2/(d^2 + lam)^2) %*% t(V)
    - S - R = \sigma^2 V \text{diag}(\frac{1}{d_j^2} - \frac{d_j^2}{(d_j^2+\lambda)^2}) V^T
  hat_matrix:
    - H = X(X'X)^-1X' = U D V' V D^-2 V' V D U' = U U'
    - H = UDV'(VD^2V')^-1VDU' = UU'
    - |
      (X'X)^-1 = V D^-2 V'
      X(X'X)^-1X' = X V D^-2 V' X' = UDD^-2DU' = UU'
    - UU' = UDV'VD⁻²V'VDU' = X(X'X)⁻¹X' = H
    - X(X'X)^-1X' = U D D^-2 D U' = UU'
    - X(X'X)^-1X' = U D V' V D^-1 U' = UU'
  first_order_change:
    - a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = a'h + x'Ah + h'Ax + h'Ah = g'h + h'Ah
    - |
      f(x + h) - f(x) = a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax
      = a'x + a'h + x'Ax + h'Ax + x'Ah + h'Ah - (a'x + x'Ax)
      = g'h + h'Ah
    - a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = a'h + h'(A + A')x + h'Ah = h'g + h'Ah
    - |
      g = a + (A + A')x
      g'h + h'Ah = a'h + x'A'h + x'Ah + h'Ah
      = a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax
    - |
      f(x + h) = a'x + a'h + x'Ax + x'Ah + h'Ax + h'Ah
      f(x) = a'x + x'Ax
      f(x + h) - f(x) = a·h + x·(Ah) + h·(Ax) + h·(Ah) = g·h + h·(Ah)
  squared_error_change:
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = ||y - X beta||^2 - 2h'X'(y - X beta) + ||Xh||^2 - ||y - X beta||^2
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      Let r = y - X beta
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = ||r - Xh||^2 - ||r||^2
      = r'r - 2h'X'r + h'X'Xh - r'r
      = -2h'X'r + ||Xh||^2
    - |
      e = y - Xβ
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = e'e - e'Xh - h'X'e + (Xh)'(Xh) - e'e
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = y'y - 2y'Xβ - 2y'Xh + β'X'Xβ + 2β'X'Xh + h'X'Xh - (y'y - 2y'Xβ + β'X'Xβ)
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      S(β + h) - S(β)
      = y'y - 2(β + h)'X'y + (β + h)'X'X(β + h) - y'y + 2β'X'y - β'X'Xβ
      = -2h'X'(y - X beta) + ||Xh||^2
  normal_equations:
    - |
      -2X'(y - X beta) = 0
      X'y - X'X beta = 0
      X'y = X'X beta
    - X'y - X'X beta = -g/2 = 0
    - |
      g = -2X'(y - Xβ) = -2X'y + 2X'Xβ = 0
      X'y - X'Xβ = -0.5 g = 0
    - |
      0 = g = 2X'Xβ - 2X'y
      so X'y - X'Xβ = 0
  hessian_form:
    - |
      H = 2X'X
      v'Hv = 2v'X'Xv = 2||Xv||^2
    - v'Hv = v'(2XᵀX)v = 2(Xv)ᵀ(Xv) = 2‖Xv‖²
    - |
      H = grad_beta(-2X'(y - X beta)) = 2X'X
      v'Hv = v'(2X'X)v = 2 norm(Xv)^2
    - 2||Xv||^2 = 2v'X'Xv = v'Hv

# Right, by a route that the solution does not list.
unusual:
  ridge_matrix:
    - X'X + lam I = V diag(d^2) V' + lam VV' = V(D^2 + lam I)V'
  residual_sum:
    - 1'e = (X'e)_1 = 0
  analysis_of_variance:
    - |
      E[e^2] = E[Y^2] - 2E[Y b'X] + E[(b'X)^2] = E[Y^2] - E[(b'X)^2]
      E[Y^2] = E[(b'X)^2] + E[e^2]
  hat_matrix:
    - X(X'X)^-1X' = UDV' (V')^-1 D^-2 V^-1 VDU' = U I U' = UU'
    - X(X'X)^-1X' = (UDV')((UDV')'(UDV'))^-1(UDV')' = UU'
  error_orthogonality:
    - E[(Y - b'X)X] = E[eX] = E[X(Y - X'b)] = E[XY] - E[XX'b] = 0
  normal_equations:
    - X'y - X'X beta = X'(y - X beta) = (-1/2)(0) = 0
    - X'y - X'Xβ = -(1/2)(-2X'(y - Xβ)) = 0
  squared_error_change:
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = (y - Xβ - Xh)'(y - Xβ - Xh) - (y - Xβ)'(y - Xβ)
      = -(y - Xβ)'Xh - h'X'(y - Xβ) + h'X'Xh
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = (-Xh)'(2y - 2Xβ - Xh)
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = -2y'Xh + 2β'X'Xh + h'X'Xh
      = -2h'X'(y - X beta) + ||Xh||^2
  hessian_form:
    - |
      H = 2X'X
      v'Hv = 2(Xv)'(Xv) = 2||Xv||^2

# Every line is true, but the argument is left out.
idle:
  sum_over_rows:
    - w'X'Xw = (X'Xw)'w = sum_i (r_i'w)^2
    - w'X'Xw = tr(w'X'Xw) = sum_i (r_i'w)^2
    - w'X'Xw = sum_i |r_i'w|^2 = sum_i (r_i'w)^2
    - w'X'Xw = w'(X'X)'w
  gradient_over_rows:
    - g = sum_i (r_i'w) r_i + sum_i (r_i'w) r_i = sum_i 2 (r_i'w) r_i
  residual_orthogonality:
    - X'(y - Xw) = X'(y - y) = 0
    - X'(y - Xw) = X'(Xw - y) = 0
    - X'(y - Xw) = w - w = 0
    - X'(y - Xw) = ((y - Xw)'X)' = 0
    - X'(y - Xw) = X'X - X'X = 0
  residual_sum:
    - 1'e = e'1 = 0
    - 1'e = u'u - 1 = 0
    - 1'e = sum_i e_i = 0
    - 1'e = u'X'(y - y) = 0
    - 1'e = 1'(y - Xw) = 0
  error_orthogonality:
    - E[(Y - b'X)X] = E[X] - E[X] = 0
    - E[(Y - b'X)X] = E[Xe] = 0
    - E[(Y - b'X)X] = E[X(Y - X'b)] = 0
  analysis_of_variance:
    - E[Y^2] = E[(b'X + e)^2] = E[(b'X)^2] + E[e^2]
    - E[Y^2] = E[(b'X)^2 + e^2] = E[(b'X)^2] + E[e^2]
    - E[Y^2] = Var(Y) + E[Y]^2 = E[(b'X)^2] + E[e^2]
  ridge_matrix:
    - X'X + lam I = (X'X)' + lam I = V(D^2 + lam I)V'
    - X'X + lam I = V(D^2 + lam V'V)V' = V(D^2 + lam I)V'
    - X'X + lam I = X'X + lam U'U = V(D^2 + lam I)V'
  variance_gap:
    - S - R = V V'(S - R) V V'
    - S - R = V diag(diag(V'(S - R)V)) V'
    - S - R = S' - R'
  hat_matrix:
    - X(X'X)^-1X' = U I U' = UU'
    - X(X'X)^-1X' = U D D^-1 U' = UU'
    - X(X'X)^-1X' = X D D^-1 (X'X)^-1 X' = UU'
    - X(X'X)^-1X' = UU'UU' = UU'
  first_order_change:
    - |
      a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax
      = a'x + a'h + (x + h)'A(x + h) - a'x - x'Ax
      = g'h + h'Ah
    - a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = g'h + h'A'h = g'h + h'Ah
    - a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = h'(g + Ah) = g'h + h'Ah
    - a'(x + h) + (x + h)'A(x + h) - a'x - x'Ax = (a + (A + A')x)'h + h'Ah = g'h + h'Ah
  squared_error_change:
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = -2h'X'(y - X beta) + h'X'Xh
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = ||y - Xβ - Xh||^2 - ||y - Xβ||^2
      = -2h'X'(y - X beta) + ||Xh||^2
    - |
      ||y - X(beta + h)||^2 - ||y - X beta||^2
      = -2h'X'y + 2h'X'Xβ + ||Xh||^2
      = -2h'X'(y - X beta) + ||Xh||^2
  normal_equations:
    - X'y - X'X beta = (y'X - beta'X'X)' = 0
    - X'y - X'X beta = X'y - X'y = 0
    - X'y - X'X beta = X'X beta - X'y = 0
    - X'y - X'X beta = g = 0
  hessian_form:
    - v'Hv = (Hv)'v = 2||Xv||^2
    - v'Hv = 2(Xv)'(Xv) = 2||Xv||^2
    - v'Hv = 2 sum_i (Xv)_i^2 = 2||Xv||^2
