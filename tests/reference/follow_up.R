# Simulates follow_up.csv, and writes emmeans' results for it to follow_up.json. From the repository's root:
#
#   Rscript tests/reference/follow_up.R
#
# It needs R with emmeans, MASS, lmerTest, numDeriv and jsonlite.
suppressMessages(library(emmeans))
set.seed(12)
n <- 240
d <- data.frame(x = round(rnorm(n), 2), z = round(runif(n, 1, 7), 2), dose = sample(1:4, n, TRUE, c(3, 2, 2, 3)),
                sex = sample(c("f", "m"), n, TRUE, c(3, 2)), site = rep(1:24, 10))
eta <- with(d, 0.15 * x * (z - 3) + 0.15 * dose + 0.2 * (sex == "m") * (x + dose - 2.5) - 0.4)
d$score <- round(eta + rnorm(24, sd = 0.6)[d$site] + rnorm(n), 2)
d$event <- rbinom(n, 1, plogis(eta))
d$count <- rnbinom(n, mu = exp(0.8 + 0.6 * eta), size = 3)
d$amount <- round(rgamma(n, 5, 1 / exp(0.4 * eta)), 2)
d$rating <- findInterval(eta + rlogis(n), c(-0.8, 0.6)) + 1
write.csv(d, "tests/reference/follow_up.csv", row.names = FALSE, quote = FALSE)
d$dose <- factor(d$dose)

of <- function(outcome, more = "") as.formula(paste(outcome, "~ x * z + x * sex + z * sex + dose * sex", more))
tight <- glm.control(epsilon = 1e-13, maxit = 200)
# glmreport's standard errors are from the observed information, which R's differ from in three of the models.
observed <- function(model, loglik, extra = NULL, dispersion = 1) {
  x <- model.matrix(model)
  k <- seq_len(ncol(x))
  total <- function(p) sum(loglik(model$y, family(model)$linkinv(drop(x %*% p[k])), p[-k]))
  list(model, vcov. = dispersion * solve(-numDeriv::hessian(total, c(coef(model), extra)))[k, k])
}
probit <- glm(of("event"), binomial("probit"), d, control = tight)
spread <- MASS::glm.nb(of("count"), d, control = tight)
skewed <- glm(of("amount"), Gamma("log"), d, control = tight)
models <- list(
  linear = list(lm(of("score"), d)),
  logistic = list(glm(of("event"), binomial, d, control = tight)),
  probit = observed(probit, function(y, mu, extra) dbinom(y, 1, mu, log = TRUE)),
  poisson = list(glm(of("count"), poisson, d, control = tight)),
  `negative-binomial` = observed(spread, function(y, mu, size) dnbinom(y, size, mu = mu, log = TRUE), spread$theta),
  gamma = observed(skewed, function(y, mu, extra) -y / mu - log(mu), dispersion = summary(skewed)$dispersion),
  ordinal = list(MASS::polr(of("factor(rating)"), d, Hess = TRUE, control = list(reltol = 1e-14)), mode = "latent"),
  multilevel = list(lmerTest::lmer(of("score", "+ (1 | site)"), d), lmer.df = "satterthwaite")
)

numbers <- function(grid, ...) {
  s <- as.data.frame(test(grid, ...))
  se <- which(names(s) == "SE")
  list(estimate = s[[se - 1]], std_error = s$SE, df = s$df, statistic = s[[ncol(s) - 1]], p_value = s$p.value)
}

results <- lapply(models, function(model) {
  means <- function(specs, ...) do.call(emmeans, c(model, list(specs = specs, data = d, ...)))
  slopes <- function(specs, ...) do.call(emtrends, c(model, list(specs = specs, var = "x", data = d, ...)))
  z <- list(z = c(2, 4, 6))
  found <- list(
    slopes = numbers(slopes(~ z * sex, at = z)),
    averaged = numbers(slopes(~z, at = z)),
    two_levels = numbers(contrast(means(~ sex | z, at = z), "revpairwise")),
    trend = numbers(contrast(means(~ dose | sex), "poly", max.degree = 1)),
    scores = numbers(contrast(means(~dose), list(linear = c(0, 1, 2, 5) - 2)))
  )
  if (is.null(model$mode)) {
    doses <- means(~ dose | sex)
    # regrid would give every contrast the fewest of the means' Satterthwaite df.
    response <- if (inherits(model[[1]], "lmerMod")) doses else regrid(doses)
    pairs <- contrast(response, "revpairwise")
    # In the order 2-1, 3-1, 4-1, 3-2, 4-2, 4-3 within each sex.
    pairs <- pairs[c(1, 2, 4, 3, 5, 6) + rep(c(0, 6), each = 6)]
    found$tukey <- numbers(contrast(response, "pairwise"), adjust = "tukey")$p_value
    for (name in c("bonferroni", "fdr", "holm")) found[[name]] <- numbers(pairs, by = NULL, adjust = name)$p_value
    found$equivalence <- numbers(pairs, delta = 0.4, side = "=", adjust = "none")
    found$equivalence$conf_low <- confint(pairs, level = 0.9, adjust = "none")[[6]]
    if (identical(doses@misc$tran, "log")) {
      found$ratio_tukey <- numbers(contrast(doses, "pairwise"), adjust = "tukey")$p_value
      found$ratio_equivalence <- numbers(contrast(doses, "pairwise"), delta = log(1.5), side = "=", adjust = "none")$p_value
    }
  }
  found
})
results$source <- sprintf("%s, emmeans %s", R.version.string, packageVersion("emmeans"))
writeLines(jsonlite::toJSON(results, digits = I(9), pretty = TRUE, auto_unbox = TRUE), "tests/reference/follow_up.json")
