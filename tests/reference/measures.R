# Reliabilities from psych, correlations from cor.test, survey and mice, tests between groups, and
# the files that R writes. From the project's root: Rscript tests/reference/measures.R
suppressMessages({library(psych); library(survey); library(jsonlite)})
set.seed(11)
n <- 160
trait <- rnorm(n)
answer <- function(loading) pmin(5, pmax(1, round(3 + loading * trait + rnorm(n, sd = 0.8))))
d <- data.frame(a = answer(0.9), b = answer(0.7), c = 6 - answer(0.8), e = answer(0.4), f = answer(0.6))
d$stratum <- rep(1:4, each = 40)
d$psu <- rep(1:20, each = 8)
d$x <- round(0.5 * trait + rnorm(n) + rnorm(20)[d$psu] / 2, 2)
d$y <- round(exp(0.4 * d$x + rnorm(n) / 2), 2)
d$w <- round(runif(n, 1, 4), 1)
d$arm <- sample(c("one", "two", "three"), n, TRUE)
d$kind <- cut(d$x + rnorm(n), c(-Inf, -0.5, 0.6, Inf), c("low", "mid", "top"))
d$gap <- replace(d$f, sample(n, 25), NA)
write.csv(d, "tests/reference/measures.csv", row.names = FALSE, quote = FALSE, na = "")

keyed <- transform(d, c = 6 - c)
items <- c("a", "b", "c", "e", "f")
whole <- psych::alpha(keyed[items])
omega_of <- function(x) {
  suppressWarnings(suppressMessages(psych::omega(x, 1, fm = "ml", plot = FALSE)))$omega.tot
}
unique <- factanal(keyed[items], 1)$uniquenesses * sapply(keyed[items], var)
tested <- function(t) list(r = unname(t$estimate), p = t$p.value, limits = as.vector(t$conf.int))
design <- svydesign(~psu, strata = ~stratum, weights = ~w, data = keyed)
from_moments <- function(formula, expression) {
  found <- svycontrast(svymean(formula, design), expression)
  c(coef(found), SE(found))
}
design <- update(design, xx = x^2, yy = y^2, xy = x * y, aa = a^2, bb = b^2, ab = a * b)
# Five ways to fill the gaps, which need not be good ones.
fills <- replicate(5, sample(1:5, 25, TRUE))
z <- apply(fills, 2, function(v) atanh(cor(d$x, replace(d$gap, is.na(d$gap), v))))
pooled <- mice::pool.scalar(z, rep(1 / (n - 3), 5))
wald <- regTermTest(svyglm(y ~ kind, design), ~kind)
scott <- svychisq(~kind + arm, design)
write_json(list(
  alpha = whole$total$raw_alpha,
  feldt = unlist(whole$feldt[c("lower.ci", "upper.ci")], use.names = FALSE),
  rest = whole$item.stats$r.drop,
  without = whole$alpha.drop$raw_alpha,
  alpha_gaps = psych::alpha(keyed[c("a", "b", "c", "e", "gap")])$total$raw_alpha,
  omega = 1 - sum(unique) / var(rowSums(keyed[items])),
  omega_standardized = omega_of(keyed[items]),
  pearson = tested(cor.test(d$x, d$y)),
  pearson_gaps = tested(cor.test(d$x, d$gap, conf.level = 0.9)),
  spearman = tested(cor.test(d$x, d$gap, method = "spearman", exact = FALSE)),
  survey_r = from_moments(~x + y + xx + yy + xy, quote((xy - x * y) / sqrt((xx - x^2) * (yy - y^2)))),
  survey_alpha = from_moments(
    ~a + b + aa + bb + ab, quote(4 * (ab - a * b) / (aa - a^2 + bb - b^2 + 2 * (ab - a * b)))
  ),
  fills = t(fills),
  pooled = tanh(pooled$qbar + c(0, -1, 1) * qt(0.975, pooled$df) * sqrt(pooled$t)),
  groups = list(
    welch = oneway.test(y ~ arm, d)$p.value,
    kruskal = kruskal.test(a ~ arm, d)$p.value,
    pearson = chisq.test(d$kind, d$arm)$p.value,
    fisher = fisher.test(d$kind[1:30], d$arm[1:30])$p.value,
    wald = as.vector(wald$p),
    # It ranks ties by the order of their rows, so they are broken here.
    ranks = as.vector(svyranktest(I(y + 1:160 / 1e6) ~ I(arm == "one"), design)$p.value),
    rao_scott = unname(scott$p.value)
  )
), "tests/reference/measures.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)

saved <- tibble::tibble(
  count = c(1L, NA, 3L), amount = structure(c(1.5, NA, -99), label = "Größe"),
  flag = c(TRUE, NA, FALSE), sure = c(TRUE, TRUE, FALSE), text = c("Zoë", NA, " b "),
  level = factor(c("low", NA, "high"), c("low", "high"), ordered = TRUE),
  day = as.Date(c("2020-02-29", NA, "1969-12-31")),
  time = as.POSIXct(c("2020-06-01 08:30", NA, "2020-01-01 00:00"), tz = "Europe/Berlin"),
  sex = haven::labelled_spss(c(2, 9, 1), c(Men = 1, Women = 2, Refused = 9), 9, label = "Sex"),
  z = scale(1:3), id = bit64::as.integer64(c("5", NA, "7")), row = 1:3
)
saveRDS(saved, "tests/reference/saved.rds")
saveRDS(list(a = 1), "tests/reference/list.rds")
