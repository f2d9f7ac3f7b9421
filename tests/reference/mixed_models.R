# Prints the values from lme4 that are typed into the tests of multilevel models. From the repository's root:
#
#   PYTHON=.venv/bin/python Rscript tests/reference/mixed_models.R
#
# It needs R with lme4 (the tests have the values of 2.0.6), and a Python with statsmodels, which holds two data sets.
suppressMessages(library(lme4))

show <- function(name, values) cat(sprintf("  %-13s", name), format(unname(values), digits = 9), "\n")

dataset <- function(name) {
  code <- sprintf("import statsmodels.api as sm; print(sm.datasets.%s.load_pandas().data.to_csv())", name)
  read.csv(text = system2(Sys.getenv("PYTHON", "python"), c("-c", shQuote(code)), stdout = TRUE))
}

# tests/estimators/mixed/test_one_factor.py and tests/estimators/wrapped/test_mixedlm.py
linear <- function(formula, data, REML = TRUE) {
  control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10), check.conv.singular = "ignore")
  model <- lmer(formula, data, REML = REML, control = control)
  cat(deparse(formula), if (!REML) "by maximum likelihood", "\n")
  show("coefficients", fixef(model))
  show("std_errors", sqrt(diag(vcov(model))))
  show("SDs and r", as.data.frame(VarCorr(model))$sdcor)
  show("loglik", as.numeric(logLik(model)))
}

firms <- transform(dataset("grunfeld"), t = year - 1935)
voters <- dataset("anes96")
linear(invest ~ value + capital + (1 | firm), firms)
linear(log(invest) ~ t + (1 + t | firm), firms)
linear(log(invest) ~ t + (1 + t | firm), firms, REML = FALSE)
linear(DoleLR ~ age + (0 + age | educ), voters)
linear(TVnews ~ age + (1 | educ), voters)
linear(TVnews ~ age + (1 | income), voters)
linear(ClinLR ~ PID + (1 + PID | educ), voters)

# tests/estimators/mixed/test_quadrature.py, whose data are made again here
row <- 0:299
group <- row %% 30
x <- sin(1.7 * row)
effect <- 1.5 * sin(2.3 * group)
eta <- -0.2 + effect + (0.6 + cos(4.1 * group) + 0.3 * effect) * x + 1.2 * sin(row^2)
trials <- 1 + row %% 4
shift <- cos(row) / 2
hits <- floor(trials * plogis(eta) + 0.5)
count <- floor(exp(eta + shift) + 0.5)
correlated <- floor(exp(1 + 0.6 * x + effect * (1 + 0.5 * x)) + 0.5)

generalized <- function(formula, family, points = 1) {
  control <- glmerControl("bobyqa", tolPwrss = 1e-13, optCtrl = list(rhoend = 1e-9), check.conv.singular = "ignore")
  model <- glmer(formula, family = family, nAGQ = points, control = control)
  theta <- getME(model, "theta")
  cat(deparse(formula), "with", points, "points\n")
  show("params", c(fixef(model), theta))
  if (!isSingular(model)) {
    errors <- sqrt(diag(2 * solve(model@optinfo$derivs$Hessian)))  # of the deviance, with theta first
    show("std_errors", c(errors[-seq_along(theta)], errors[seq_along(theta)]))
  }
  show("loglik", as.numeric(logLik(model)))
  show("modes[1]", unlist(ranef(model)$group["1", ]))
}

for (points in c(1, 3, 25)) generalized(cbind(hits, trials - hits) ~ x + (1 | group), binomial, points)
generalized(cbind(hits, trials - hits) ~ x + (1 + x | group), binomial)
generalized(count ~ x + offset(shift) + (1 + x | group), poisson)
generalized(count ~ x + offset(shift) + (0 + x | group), poisson)
generalized(correlated ~ x + (1 + x | group), poisson)
