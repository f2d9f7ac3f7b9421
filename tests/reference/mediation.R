# Effects from R's mediation package. From the project's root: Rscript tests/reference/mediation.R
# mediate() simulates the mediator, so the estimates are from 100 copies of the data: those have
# the same fits, and leave a few hundredths of a standard error of noise.
suppressMessages(library(mediation))
set.seed(3)
n <- 300
d <- data.frame(t = rbinom(n, 1, 0.5), x = round(rnorm(n), 2), g = rbinom(n, 1, 0.5))
d$m <- round(0.7 * d$t + 0.4 * d$t * d$g + 0.4 * d$x + rnorm(n), 2)
d$b <- rbinom(n, 1, plogis(-0.5 + d$t + 0.5 * d$x))
d$k <- rpois(n, exp(0.3 + 0.5 * d$t + 0.2 * d$x))
eta <- -1 + 0.4 * d$t + 0.8 * d$m + 0.7 * d$b + 0.2 * d$k + 0.3 * d$x
d$y <- round(eta + 0.3 * d$t * d$m + rnorm(n), 2)
d$event <- rbinom(n, 1, plogis(eta - 0.5))
d$count <- rpois(n, exp(0.4 * eta))
write.csv(d, "tests/reference/mediation.csv", row.names = FALSE)

families <- list(logistic = binomial(), probit = binomial("probit"), poisson = poisson())
fitted <- function(spec, data) {
  if (spec[2] == "linear") do.call(lm, list(as.formula(spec[1]), data))
  else do.call(glm, list(as.formula(spec[1]), families[[spec[2]]], data))
}
copies <- d[rep(seq_len(n), 100), ]
cases <- list(
  list(mediator = c("m ~ t + x", "linear"), outcome = c("y ~ t * m + x", "linear")),
  list(mediator = c("m ~ t + x", "linear"), outcome = c("event ~ t * m + x", "logistic")),
  list(mediator = c("m ~ t + x", "linear"), outcome = c("count ~ t + m + x", "poisson")),
  list(mediator = c("b ~ t + x", "logistic"), outcome = c("event ~ t + b + x", "probit")),
  list(mediator = c("k ~ t + x", "poisson"), outcome = c("event ~ t + k + x", "logistic")),
  list(
    mediator = c("m ~ t * g + x", "linear"), outcome = c("event ~ t + m + g + x", "logistic"),
    at = list(g = 1)
  )
)
cases <- lapply(cases, function(case) {
  found <- mediate(
    fitted(case$mediator, copies), fitted(case$outcome, copies), sims = 20, treat = "t",
    mediator = substr(case$mediator[1], 1, 1), covariates = case$at
  )
  c(case, list(effects = c(found$d1, found$z0, found$tau.coef)))
})
resampled <- mediate(
  lm(m ~ t + x, d), lm(y ~ t + m + x, d), sims = 1000, boot = TRUE, treat = "t", mediator = "m"
)
jsonlite::write_json(list(
  cases = cases,
  bootstrap = with(resampled, unname(rbind(c(d1, d1.ci), c(z0, z0.ci), c(tau.coef, tau.ci))))
), "tests/reference/mediation.json", digits = 8, auto_unbox = TRUE, pretty = TRUE)
