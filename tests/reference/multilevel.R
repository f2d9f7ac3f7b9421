# Simulates multilevel.csv, and writes the fits of lmerTest, glmmTMB, glmer and clmm to multilevel.json. From the
# repository's root:
#
#   Rscript tests/reference/multilevel.R
#
# It needs R with lmerTest, glmmTMB, ordinal and jsonlite.
suppressMessages({library(lmerTest); library(glmmTMB); library(ordinal)})
set.seed(14)
d <- expand.grid(pupil = 1:8, room = 1:3, school = 1:30)
d <- d[runif(nrow(d)) < 0.88, -1]
n <- nrow(d)
d <- transform(d, district = (school + 2) %/% 3, item = sample(14, n, TRUE), x = round(rnorm(n), 2),
               z = round(runif(n, -1, 2), 2), w = round(rnorm(30), 2)[school], g = sample(letters[1:3], n, TRUE),
               tries = sample(4:12, n, TRUE), days = sample(1:3, n, TRUE))
effect <- function(group, sd) rnorm(nlevels(factor(group)), sd = sd)[factor(group)]
level <- effect(d$school, 0.6)
eta <- with(d, 0.4 * x - 0.2 * z + 0.3 * w + 0.3 * (g == "b") + level + effect(district, 0.5) +
  effect(paste(school, room), 0.5) + effect(item, 0.5) + x * (effect(school, 0.5) + 0.3 * level + effect(item, 0.3)) +
  z * effect(school, 0.4))
d$score <- round(eta + rnorm(n), 2)
d$event <- rbinom(n, 1, plogis(eta))
d$hits <- rbinom(n, d$tries, rbeta(n, 6 * plogis(eta), 6 * plogis(-eta)))
d$count <- rnbinom(n, mu = d$days * exp(0.2 + 0.6 * eta), size = 3)
d$drinks <- rnbinom(n, mu = exp(1.3 + 0.5 * eta), size = 4) * rbinom(n, 1, plogis(1 - 0.6 * d$z + effect(d$school, 1)))
d$amount <- signif(rgamma(n, 4, 1 / exp(0.5 * eta)), 3)
d$rating <- findInterval(eta + rlogis(n), c(-1.2, 0.2, 1.5)) + 1
write.csv(d, "tests/reference/multilevel.csv", row.names = FALSE, quote = FALSE)
for (name in c("school", "room", "district", "item")) d[[name]] <- factor(d[[name]])

# The SDs and correlations, sorted, since each program has its own order.
spreads <- function(covariances) {
  lower <- function(v) attr(v, "correlation")[lower.tri(v)]
  r <- unlist(lapply(covariances, lower), use.names = FALSE)
  list(sds = I(sort(unname(unlist(lapply(covariances, attr, "stddev"))))), correlations = I(sort(c(numeric(), r[r != 0]))))
}
case <- function(formula, family, program, model, table, covariances, ..., settings = NULL) c(
  list(formula = formula, family = family, program = program, settings = as.list(settings),
       estimate = I(unname(table[, 1])), std_error = I(unname(table[, 2])), loglik = as.numeric(logLik(model)), ...),
  spreads(covariances))

linear <- function(formula) {
  control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))
  model <- lmer(as.formula(formula), d, control = control)
  table <- coef(summary(model))
  joint <- if ("gb" %in% rownames(table)) contest(model, diag(nrow(table))[rownames(table) %in% c("gb", "gc"), ])
  case(formula, "linear", "lmerTest", model, table, VarCorr(model), sigma = sigma(model), df = I(unname(table[, "df"])),
       p_value = I(unname(table[, 5])), joint = as.list(unlist(joint)),
       ml = as.numeric(logLik(lmer(as.formula(formula), d, REML = FALSE, control = control))))
}

laplace <- function(formula, family, theirs, zero = NULL, settings = NULL) {
  written <- as.formula(formula)
  if (!is.null(settings$trials)) written <- update(written, cbind(., tries - hits) ~ .)
  if (!is.null(settings$exposure)) written <- update(written, . ~ . + offset(log(days)))
  model <- glmmTMB(written, d, theirs, ziformula = as.formula(paste("~", if (is.null(zero)) 0 else zero)),
                   control = glmmTMBControl(optCtrl = list(rel.tol = 1e-13, iter.max = 1000, eval.max = 1000)))
  tables <- coef(summary(model))
  # glmmTMB's hurdle models the zeros, and glmreport's the counts above zero.
  if (grepl("hurdle", family)) tables$zi[, 1] <- -tables$zi[, 1]
  case(paste(c(formula, zero), collapse = " | "), family, "glmmTMB", model, rbind(tables$cond, tables$zi),
       c(VarCorr(model)$cond, VarCorr(model)$zi), sigma = sigma(model), settings = c(settings, quadrature = 1))
}

ordered <- function(formula, link = "logit", points = 1) {
  model <- clmm(as.formula(formula), transform(d, rating = factor(rating)), link = link, nAGQ = points)
  case(formula, "ordinal", "clmm", model, coef(summary(model))[-(1:3), , drop = FALSE], ordinal::VarCorr(model),
       thresholds = unname(model$alpha), settings = list(link = link, quadrature = points))
}

# These are to match glmreport's default.
accurate <- function(formula, family, theirs) {
  model <- lme4::glmer(as.formula(formula), d, theirs, nAGQ = 25, control = glmerControl("bobyqa", tolPwrss = 1e-12))
  case(formula, family, "glmer", model, coef(summary(model)), VarCorr(model))
}

trials <- list(trials = "tries")
cases <- list(
  linear("score ~ x + w + g + (1 | school)"),
  linear("score ~ x + w + g + (1 | school) + (1 | item)"),
  linear("score ~ x + w + (1 | school/room)"),
  linear("score ~ x + w + (1 | district/school/room)"),
  linear("score ~ x * w + g + (1 + x || school)"),
  linear("score ~ x + z + w + (1 + x + z | school)"),
  linear("score ~ x + w + (1 + x | school) + (1 | school:room) + (1 + x | item)"),
  linear("score ~ x + w + (1 + x | school/room)"),
  linear("score ~ x + (1 | school) + (0 + x | school) + (0 + x | item)"),
  laplace("event ~ x + w + (1 | school) + (1 | item)", "logistic", binomial),
  laplace("event ~ x + w + (1 + x | school) + (1 | item)", "logistic", binomial),
  laplace("event ~ x + g + (1 | school/room)", "probit", binomial("probit")),
  laplace("event ~ x + (1 + x || school)", "cloglog", binomial("cloglog")),
  laplace("hits ~ x + z + (1 + x + z | school)", "logistic", binomial, settings = trials),
  laplace("hits ~ x + w + (1 | district/school/room)", "logistic", binomial, settings = trials),
  laplace("hits ~ x + w + (1 + x | school) + (1 | item)", "beta-binomial", betabinomial, settings = trials),
  laplace("count ~ x + w + (1 | school/room) + (1 | item)", "poisson", poisson, settings = list(exposure = "days")),
  laplace("count ~ x + w + (1 + x | school)", "negative-binomial", nbinom2, settings = list(exposure = "days")),
  laplace("count ~ x + (1 | school) + (1 | item)", "negative-binomial", nbinom2),
  laplace("amount ~ x + w + (1 | school/room)", "gamma", Gamma("log")),
  laplace("amount ~ x + (1 + x | school) + (1 + x || item)", "gamma", Gamma("log")),
  laplace("drinks ~ x + (1 | school)", "zero-inflated-poisson", poisson, "1"),
  laplace("drinks ~ x + (1 | school) + (1 | item)", "zero-inflated-negative-binomial", nbinom2, "z"),
  laplace("drinks ~ x + (1 | school)", "zero-inflated-negative-binomial", nbinom2, "z + (1 | school)"),
  laplace("drinks ~ x + (1 | school/room)", "zero-inflated-poisson", poisson, "z + (1 | school)"),
  laplace("drinks ~ x + (1 + x | school)", "hurdle-poisson", truncated_poisson, "z"),
  laplace("drinks ~ x + (1 | school) + (1 | item)", "hurdle-negative-binomial", truncated_nbinom2, "z + (1 | school)"),
  ordered("rating ~ x + w + (1 | school) + (1 | item)"),
  ordered("rating ~ x + (1 + x | school)"),
  ordered("rating ~ x + w + (1 | school/room)", "probit"),
  ordered("rating ~ x + w + (1 | school)", points = 15),
  accurate("event ~ x + w + (1 | school)", "probit", binomial("probit")),
  accurate("event ~ x + w + (1 | school:room)", "cloglog", binomial("cloglog"))
)
writeLines(sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(9)) |> paste(collapse = ",\n") |>
             (\(text) c("[", text, "]"))(), "tests/reference/multilevel.json")
