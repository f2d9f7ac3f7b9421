# Writes samples.json, the values from R that tests/uncertainty/test_surveys.py and test_pooling.py expect. From the repository's root:
#
#   PYTHON=.venv/bin/python Rscript tests/reference/make_samples.R
#
# The data are those of tests/designs.py. It needs jsonlite, lmerTest, MASS, mice, mitml and survey.
suppressMessages({ library(survey); library(mice); library(lme4) })
options(survey.lonely.psu = "adjust")
files <- c(tempfile(), tempfile())
code <- paste("import sys, pandas; from tests.designs import *; surveyed().to_csv(sys.argv[1], index=False);",
              "pandas.concat(completions(), keys=range(6), names=['imp']).to_csv(sys.argv[2])")
stopifnot(system2(Sys.getenv("PYTHON", "python"), shQuote(c("-c", code, files))) == 0)
read <- function(file) transform(read.csv(file, stringsAsFactors = TRUE), rating = ordered(rating))
d <- read(files[1]); sets <- split(read(files[2]), ~imp)
tight <- glm.control(1e-14, 200)

# With replicates, svyglm takes a column named g for a variable of its own.
d$G <- d$g; capital <- function(formula) as.formula(sub("g$", "G", formula))
replicated <- function(prefix, type, ...) svrepdesign(data = d[names(d) != "g"], weights = ~w, repweights = paste0(prefix, "_[0-9]+"), type = type, ...)
sizes <- c(5, 7, 9, 9)
designs <- suppressWarnings(list(
  pairs = svydesign(~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = d),
  weights = svydesign(~1, weights = ~w, data = d),
  strata = svydesign(~1, strata = ~region, weights = ~w, data = d),
  clusters = svydesign(~site, weights = ~w, data = d),
  size = svydesign(~site, strata = ~region, weights = ~w, fpc = ~size, data = d),
  fraction = svydesign(~site, strata = ~region, weights = ~w, fpc = ~fraction, data = d),
  unweighted = svydesign(~site, strata = ~region, fpc = ~size, data = d),
  lonely = svydesign(~site, strata = ~lonely, weights = ~w, data = d),
  brr = replicated("brr", "BRR"), fay = replicated("fay", "Fay", rho = 0.3),
  sdr = replicated("sdr", "successive-difference"), acs = suppressMessages(replicated("sdr", "ACS")),
  jk1 = replicated("jk1", "JK1", scale = 29 / 30), jk2 = replicated("jk2", "JK2"),
  jkn = replicated("jkn", "JKn", scale = 1, rscales = rep((sizes - 1) / sizes, sizes)),
  boot = replicated("boot", "bootstrap")))
families <- list(linear = gaussian(), logistic = quasibinomial(), probit = quasibinomial("probit"),
                 cloglog = quasibinomial("cloglog"), "log-binomial" = quasibinomial("log"), poisson = quasipoisson(),
                 "quasi-poisson" = quasipoisson(), "modified-poisson" = quasipoisson(), gamma = Gamma("log"))
outcomes <- c(linear = "score", logistic = "event", probit = "event", cloglog = "event", "log-binomial" = "rare", poisson = "count",
              "quasi-poisson" = "spread", "modified-poisson" = "rare", gamma = "amount", ordinal = "rating")

survey_case <- function(design, family, terms = "x + t + g", exclude = NULL) {
  own <- designs[[design]]
  if (!is.null(exclude)) own <- own[!eval(str2lang(exclude), d), ]
  formula <- paste(outcomes[[family]], "~", terms)
  found <- list(design = design, family = family, formula = formula, exclude = exclude)
  if (family == "ordinal") {
    m <- svyolr(capital(formula), own, control = list(reltol = 1e-16, ndeps = rep(1e-4, 7)))
    errors <- SE(m)
    if (inherits(own, "svyrep.design")) errors <- SE(withReplicates(own, function(w, data) {  # svyolr's refits stop at their start
      again <- MASS::polr(rating ~ x + t + G, cbind(data, ww = w / mean(w)), weights = ww, control = list(reltol = 1e-16))
      c(coef(again), again$zeta)
    }))
    return(c(found, list(estimate = unname(coef(m)), std_error = unname(errors), df = m$df.residual)))
  }
  m <- do.call(svyglm, list(capital(formula), own, family = families[[family]], control = tight,
                            start = if (family == "log-binomial") c(-1.5, 0, 0, 0, 0)))
  test <- regTermTest(m, ~G)
  c(found, list(estimate = unname(coef(m)), std_error = unname(SE(m)), df = m$df.residual,
                p_value = unname(coef(summary(m))[, 4]), test = c(test$Ftest, test$ddf, test$p)))
}
surveys <- c(
  lapply(names(designs), survey_case, "logistic"),
  lapply(setdiff(names(outcomes), "logistic"), function(family) survey_case("pairs", family)),
  lapply(c("linear", "gamma", "ordinal"), function(family) survey_case("fay", family)),
  lapply(c("pairs", "weights", "size", "lonely", "brr", "jk1"), survey_case, "logistic", exclude = "(age < 30) | (site < 3)"),
  lapply(c("pairs", "weights", "jkn"), survey_case, "linear", terms = "x + gaps + g"))

pairs <- designs$pairs
m <- svyglm(event ~ x + t + g, pairs, family = quasibinomial, control = tight)
typical <- data.frame(x = coef(svymean(~x, pairs))[[1]], t = 0:1, g = names(which.max(svytable(~g, pairs))))
link <- predict(m, typical)
average <- function(b, value) weighted.mean(plogis(model.matrix(~ x + t + g, transform(d, t = value)) %*% b), d$w)
effect <- function(b) average(b, 1) - average(b, 0)
gradient <- function(f, b) sapply(seq_along(b), function(j) (f(replace(b, j, b[j] + 1e-6)) - f(replace(b, j, b[j] - 1e-6))) / 2e-6)
delta <- function(f, m) { s <- gradient(f, coef(m)); c(f(coef(m)), sqrt(drop(s %*% vcov(m) %*% s))) }
quantities <- list(
  typical = plogis(as.vector(link) + outer(as.vector(SE(link)), qt(c(0.5, 0.025, 0.975), m$df.residual))),
  effect = delta(effect, m),
  age = c(coef(svymean(~age, pairs)), sqrt(coef(svyvar(~age, pairs)))),
  g = unname(coef(svymean(~g, pairs))),
  nagelkerke = psrsq(m, "Nagelkerke"))

fitters <- list(
  linear = function(f, own) lm(f, own), logistic = function(f, own) glm(f, binomial, own, control = tight),
  poisson = function(f, own) glm(f, poisson, own, control = tight),
  ordinal = function(f, own) do.call(MASS::polr, list(f, own, Hess = TRUE, control = list(reltol = 1e-16))),
  survey = function(f, own) do.call(svyglm, list(f, svydesign(~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = own),
                                                 family = quasibinomial(), control = tight)))
fits <- function(family, formula) as.mira(lapply(sets, function(own) fitters[[family]](as.formula(formula), own)))
pooled_case <- function(family, outcome) {
  formula <- paste(outcome, "~ x * t + g"); each <- fits(family, formula)
  pooled <- pool(each); table <- summary(pooled)
  found <- list(family = family, formula = formula, estimate = table$estimate, std_error = table$std.error, df = table$df,
                p_value = table$p.value, fmi = pooled$pooled$fmi)
  if (family %in% c("ordinal", "survey")) return(found)
  c(found, list(test = unname(D1(each, fits(family, paste(outcome, "~ x * t")))$result[1, c(1, 3, 4)])))
}
rubin <- function(values, df) {  # an estimate and its standard error in each column
  p <- pool.scalar(values[1, ], values[2, ]^2, n = df + 1, k = 1)
  p$qbar + c(0, -1, 1) * qt(0.975, p$df) * sqrt(p$t)
}
each <- fits("logistic", "event ~ x * t + g")$analyses
averaged <- function(own, b, ...) mean(plogis(model.matrix(~ x * t + g, transform(own, ...)) %*% b))
over <- function(f) rubin(mapply(function(own, m) delta(function(b) f(own, b), m), sets, each), 294)
stack <- do.call(rbind, sets)
lmers <- lapply(sets, function(own) lmer(score ~ x + t + (1 | site), own))
# Each coefficient's complete-data df are Satterthwaite's, in the first data set.
complete <- coef(summary(lmerTest::lmer(score ~ x + t + (1 | site), sets[[1]])))[, "df"]
mixed <- t(sapply(1:3, function(k) mitml::testEstimates(lmers, df.com = complete[k])$estimates[k, ]))
pooled_quantities <- list(
  typical = plogis(over(function(own, b) sum(b * c(1, mean(stack$x), 1, 1, 0, mean(stack$x))))),
  averaged = plogis(over(function(own, b) qlogis(averaged(own, b, t = 1)))),
  difference = over(function(own, b) averaged(own, b, t = 1) - averaged(own, b, t = 0)),
  ratio = exp(over(function(own, b) log(averaged(own, b, t = 1) / averaged(own, b, t = 0)))),
  slope = over(function(own, b) (averaged(own, b, x = own$x + 1e-3) - averaged(own, b, x = own$x - 1e-3)) / 2e-3),
  simple_slope = over(function(own, b) b[["x"]] + b[["x:t"]]),
  r2 = pool.r.squared(fits("linear", "score ~ x * t + g"))[1, 1],
  mixed = unname(mixed[, c(1, 2, 4)]))

jsonlite::write_json(list(
  surveys = surveys, survey_quantities = lapply(quantities, unname),
  pooled = unname(Map(pooled_case, names(fitters), c("score", "event", "count", "rating", "event"))),
  pooled_quantities = pooled_quantities), "tests/reference/samples.json", digits = I(9), auto_unbox = TRUE, null = "null")
