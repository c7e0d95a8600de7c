# Model-written answers to assignments/ridge.yaml, in everyday R. Each follows its problem's name.

## thin_svd
thin_svd <- function(X) {
  s <- svd(X)
  list(U = s$u, d = s$d, V = s$v)
}

## ols_formula
ols_formula <- "V %*% solve(D) %*% t(U) %*% y"

## ols_variance_formula
ols_variance_formula <- "\\sigma^2 V D^{-2} V^\top"

## ridge_matrix
ridge_matrix <- r"(
X^\top X + \lambda I
= V D U'U D V' + lam I
= V D^2 V' + lam V V'
= V (D^2 + lam I) V'
)"

## ridge_variance
ridge_variance <- function(X, lam, sigma2) {
  W <- solve(crossprod(X) + lam * diag(ncol(X)))
  sigma2 * W %*% crossprod(X) %*% W
}

## variance_gap
variance_gap <- c(
  "S - R",
  "= sigma2 V D^-2 V' - sigma2 V D^2 (D^2 + lam I)^-2 V'",
  "= sigma2 V diag(1 / d^2 - d^2 / (d^2 + lam)^2) V'"
)

## hat_row_sums
hat <- function(X) X %*% solve(t(X) %*% X, t(X))
hat_row_sums <- list(with = rowSums(hat(cbind(1, X))), without = hat(X) %*% rep(1, 5))

## u_products
U <- svd(X)$u
u_products <- list(tcrossprod(U), crossprod(U))

## hat_matrix
hat_matrix <- "X (X'X)^-1 X'
= U D V' (V D^2 V')^-1 V D U'
= U D V'V D^-2 V'V D U'
= U U'"

## votes_plot
library(ggplot2)
votes_plot <- ggplot(votes, aes(Bush2000, Buchanan2000)) +
  geom_point() +
  labs(x = "Votes for Bush", y = "Votes for Buchanan")
votes_plot

## outlier_county
outlier_county <- votes$County[which.max(votes$Buchanan2000)]

## r_squared
rest <- subset(votes, County != outlier_county)
models <- list(
  plain = lm(Buchanan2000 ~ Bush2000, rest),
  log_y = lm(log(Buchanan2000) ~ Bush2000, rest),
  log_x = lm(Buchanan2000 ~ log(Bush2000), rest),
  log_log = lm(log(Buchanan2000) ~ log(Bush2000), rest)
)
r_squared <- sapply(models, function(model) summary(model)$r.squared)

## best_model
par(mfrow = c(2, 2))
for (model in models) plot(fitted(model), resid(model))
best_model <- 4

## prediction_interval
prediction_interval <- function(x, y, x0, level) {
  fit <- lm(y ~ x)
  n <- length(x)
  centre <- sum(coef(fit) * c(1, x0))
  error <- sigma(fit) * sqrt(1 + 1 / n + (x0 - mean(x))^2 / sum((x - mean(x))^2))
  centre + c(low = -1, high = 1) * qt((1 + level) / 2, n - 2) * error
}

## palm_beach_prediction
county <- votes[votes$County == outlier_county, ]
palm_beach_prediction <- exp(predict(models$log_log, county))

## palm_beach_interval
palm_beach_interval <- exp(predict(models$log_log, county, interval = "prediction"))

## votes_beyond
votes_beyond <- county$Buchanan2000 - palm_beach_interval[, "upr"]

## supports_miscast
supports_miscast <- "a"
