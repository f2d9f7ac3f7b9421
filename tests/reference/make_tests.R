# Writes tests.json, the values from R that tests/estimands/test_against_car.py expects. From the repository's root:
#
#   PYTHON=.venv/bin/python Rscript tests/reference/make_tests.R
#
# The data are study() of tests/samples.py. It needs car, jsonlite, lme4, MASS, nnet, numDeriv and pscl.
suppressMessages({ library(car); library(lme4); library(splines) })
csv <- tempfile()
code <- "import sys; from tests.samples import study; study().to_csv(sys.argv[1], index=False)"
stopifnot(system2(Sys.getenv("PYTHON", "python"), shQuote(c("-c", code, csv))) == 0)
d <- transform(read.csv(csv, stringsAsFactors = TRUE), rating = ordered(rating))

tight <- glm.control(1e-13, 100)
in_glm <- function(family) function(f) glm(f, family, d, control = tight)
two_part <- function(fit, dist) function(f) fit(f, d, dist = dist, reltol = 1e-15)
fitters <- list(
  "linear" = function(f) lm(f, d), "logistic" = in_glm(binomial), "probit" = in_glm(binomial("probit")), "poisson" = in_glm(poisson),
  "quasi-poisson" = in_glm(quasipoisson), "gamma" = in_glm(Gamma("inverse")),
  "negative-binomial" = function(f) MASS::glm.nb(f, d, control = glm.control(1e-11, 100)),
  "ordinal" = function(f) MASS::polr(f, d, Hess = TRUE, control = list(reltol = 1e-15)),
  "multinomial" = function(f) nnet::multinom(f, d, trace = FALSE, reltol = 1e-15, maxit = 1000, Hess = TRUE),
  "hurdle-poisson" = two_part(pscl::hurdle, "poisson"), "zero-inflated-poisson" = two_part(pscl::zeroinfl, "poisson"),
  "zero-inflated-negative-binomial" = two_part(pscl::zeroinfl, "negbin"))
fit <- function(family, formula) {
  f <- as.formula(gsub("**", "^", formula, fixed = TRUE))
  if (!grepl("| site", formula, fixed = TRUE)) return(fitters[[family]](f))
  if (family == "linear") lmer(f, d) else glmer(f, d, c(logistic = "binomial", poisson = "poisson")[[family]], nAGQ = 25)
}
case <- function(family, formula, ...) list(family = family, formula = formula, ...)
joint <- function(m, pattern) {  # for the models whose terms Anova has no Wald test of
  b <- coef(m); if (is.matrix(b)) b <- setNames(c(t(b)), rownames(vcov(m)))
  linearHypothesis(NULL, diag(length(b))[grep(pattern, names(b)), , drop = FALSE], coef. = b, vcov. = vcov(m), error.df = Inf)$Chisq[2]
}
by_hand <- function(family, formula, patterns) case(family, formula, chisq = sapply(patterns, joint, m = fit(family, formula), USE.NAMES = FALSE))

# glm and glm.nb use the expected information. Where the observed differs, car is given that.
vcov.observed <- function(object, ...) object$observed
observed <- function(m) {
  x <- model.matrix(m); own <- seq_len(ncol(x))
  loglik <- function(b) {
    mu <- m$family$linkinv(x %*% b[own])
    sum(if (is.null(m$theta)) dbinom(m$y, 1, mu, log = TRUE) else dnbinom(m$y, b[-own], mu = mu, log = TRUE))
  }
  m$observed <- solve(-numDeriv::hessian(loglik, c(coef(m), m$theta)))[own, own]
  dimnames(m$observed) <- dimnames(vcov(m))
  structure(m, class = c("observed", class(m)))
}
terms_of <- function(family, formula) {
  m <- fit(family, formula)
  if (family %in% c("probit", "negative-binomial")) m <- observed(m)
  if (family == "ordinal") {  # Anova.polr has only likelihood ratios
    a <- car:::Anova.default(m, vcov. = vcov(m)[names(coef(m)), names(coef(m))], test.statistic = "Chisq")
  } else a <- if (inherits(m, "glm")) Anova(m, test.statistic = "Wald") else Anova(m)
  a <- a[rownames(a) != "Residuals", ]
  v <- suppressMessages(vif(m))
  case(family, formula, df = a$Df, chisq = if (is.null(a$Chisq)) a$`F value` * a$Df else a$Chisq, p = a[[ncol(a)]], vif = unname(if (is.matrix(v)) v[, 1] else v))
}
terms <- c(unname(Map(terms_of,
  c("linear", "linear", "linear", "logistic", "logistic", "poisson", "quasi-poisson", "gamma", "negative-binomial", "ordinal", "linear", "logistic", "poisson", "probit"),
  c("score ~ x * g * t", "score ~ bs(age, df=4) * t + g", "score ~ age + I(age**2) + g + age:g", "event ~ x * g + age", "event ~ poly(age, 2) + g * gender",
    "count ~ x * g + age", "spread ~ x * g + age", "amount ~ x * g + age", "spread ~ x * g + age", "rating ~ x * g + age",
    "score ~ x * g + age + (1 | site)", "event ~ x * g + (1 | site)", "count ~ x * g + (1 | site)", "event ~ x * g + age"))),
  list(by_hand("multinomial", "choice ~ x + g", c(":x$", ":g")),
    by_hand("hurdle-poisson", "zeros ~ x + g | g", c("count_x", "count_g", "zero_g")),
    by_hand("zero-inflated-poisson", "zeros ~ x + g | x", c("count_x", "count_g", "zero_x"))))

pair <- function(family, small, large, larger = family, refit = TRUE) {
  a <- fit(family, small); b <- fit(larger, large)
  if (inherits(b, "lmerMod") && refit) { b <- refitML(b); if (inherits(a, "lmerMod")) a <- refitML(a) }
  found <- list(small = case(family, small), large = case(larger, large), df = attr(logLik(b), "df") - attr(logLik(a), "df"))
  if (family %in% c("linear", "gamma") && !isS4(b)) {
    t <- anova(a, b, test = "F")
    found <- c(found, statistic = t$F[2], p_value = t$`Pr(>F)`[2])
  } else {
    found$statistic <- 2 * c(logLik(b) - logLik(a))
    if (identical(class(a), class(b)) && family == larger && refit) found$p_value <- pchisq(found$statistic, found$df, lower.tail = FALSE)
  }
  if (family != "gamma") found <- c(found, aic = AIC(b), bic = AIC(b, k = log(nrow(d))))
  r2 <- if (isS4(b)) {
    b <- fit(larger, large); z <- getME(b, "mmList")[[1]]
    fixed <- var(c(model.matrix(b) %*% fixef(b))); random <- mean(rowSums((z %*% VarCorr(b)$site) * z))
    c(r2_marginal = fixed, r2_conditional = fixed + random) / (fixed + random + if (family == "linear") sigma(b)^2 else pi^2 / 3)
  } else if (family == "linear") {
    c(r2 = summary(b)$r.squared, r2_adjusted = summary(b)$adj.r.squared, r2_change = summary(b)$r.squared - summary(a)$r.squared)
  } else if (family == "gamma") c(r2_deviance = 1 - b$deviance / b$null.deviance) else {
    null <- c(logLik(fit(larger, sub("~.*", "~ 1", large)))); own <- c(logLik(b)); n <- nrow(d)
    c(r2_mcfadden = 1 - own / null, r2_nagelkerke = (1 - exp(2 * (null - own) / n)) / (1 - exp(2 * null / n)),
      r2_tjur = if (family == "logistic") unname(diff(tapply(fitted(b), d$event, mean))))
  }
  c(found, r2)
}
pairs <- list(
  pair("linear", "score ~ x", "score ~ x * g"), pair("linear", "score ~ age", "score ~ bs(age, df=4)"),
  pair("logistic", "event ~ x", "event ~ x + g"), pair("poisson", "count ~ x", "count ~ x * g"),
  pair("gamma", "amount ~ x", "amount ~ x + g"), pair("negative-binomial", "spread ~ x", "spread ~ x + g"),
  pair("ordinal", "rating ~ x", "rating ~ x + g"), pair("multinomial", "choice ~ x", "choice ~ x + g"),
  pair("hurdle-poisson", "zeros ~ x | 1", "zeros ~ x + g | x"),
  pair("linear", "score ~ x + (1 | site)", "score ~ x + g + (1 | site)"),
  pair("logistic", "event ~ x + (1 | site)", "event ~ x + g + (1 | site)"),
  # These have no p value, as R's takes no account of the boundary.
  pair("poisson", "count ~ x", "count ~ x", "negative-binomial"),
  pair("zero-inflated-poisson", "zeros ~ x | x", "zeros ~ x | x", "zero-inflated-negative-binomial"),
  pair("linear", "score ~ x", "score ~ x + (1 | site)"), pair("logistic", "event ~ x", "event ~ x + (1 | site)"),
  pair("linear", "score ~ x + (1 | site)", "score ~ x + (x | site)", refit = FALSE))

source <- paste(R.version.string, paste(sapply(c("car", "lme4", "MASS", "nnet", "pscl"), function(p) paste(p, packageVersion(p))), collapse = ", "), sep = "; ")
lines <- function(cases) paste(sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(9)), collapse = ",\n")
cat(sprintf('{"source": "%s",\n"terms": [\n%s\n],\n"pairs": [\n%s\n]}\n', source, lines(terms), lines(pairs)), file = "tests/reference/tests.json")
