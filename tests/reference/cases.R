# How a reference case is fitted and written. make_cases.R and make_toenail_cases.R list the cases.
#
# The output is a JSON list of cases. Conventions:
# * Response scale throughout. With "trials", predictions are probabilities per trial, and neither typical
#   values nor averages are weighted by trials. Exposure is 1 unless `at` names it (also under "observed"),
#   and enters only the count part of a two-part model.
# * "typical" values are listed under "held". No case depends on a tie for the most frequent level.
#   A numeric column inside C() is categorical.
# * A string outcome's event is its last level alphabetically ("event").
# * Coefficients carry "part" (two-part) or "category" (multinomial; first level is the base).
#   Zero-inflated "zero" part: logit P(structural zero). Hurdle "zero" part: logit P(y > 0).
#   Ordinal: P(y <= k) = F(threshold_k - x'b). Thresholds, dispersion and variances are under "extra".
# * Compare estimates as |got - want| <= rtol * max(|want|, std_error), and SEs with se_rtol.
# * Where two SE conventions are legitimate, "std_error" is R's, "std_error_alt" is the other (see "se_note"),
#   and se_rtol spans the gap. An implementation should match one of the two to 0.001.
# * Mixed models: fit$quadrature is the number of adaptive Gauss-Hermite points per dimension (1 = Laplace;
#   "converged" = the maximum-likelihood answer that more and more points approach).
#   "population" SEs include the uncertainty of the variance parameters.
# * Bootstraps keep typical values (and the rows averaged over) fixed at the original sample.
suppressMessages({library(MASS); library(lme4); library(jsonlite)})
contr.patsy <- function(n, ...) { m <- contr.treatment(n); colnames(m) <- paste0("[T.", colnames(m), "]"); m }
options(contrasts = c("contr.patsy", "contr.patsy"), warn = 1, marginaleffects_safe = FALSE)
BOOT_R <- as.integer(Sys.getenv("BOOT_R", "4000"))
`%||%` <- function(a, b) if (is.null(a)) b else a
obj <- function(x) if (length(x)) x else structure(list(), names = character())
lev <- function(x) sort(unique(x), method = "radix")
ver <- function(p) paste0("R ", getRversion(), paste0(", ", p, " ", sapply(p, function(q) as.character(packageVersion(q))), collapse = ""))
to_r <- function(s) gsub("\\bC\\(", "factor(", gsub("np.log", "log", gsub(" ** ", "^", s, fixed = TRUE), fixed = TRUE))
to_patsy <- function(s) {
  s <- gsub("factor\\((\\w+)\\)\\[T\\.(\\d+)\\]", paste0("C(\\1)[T.\\2", C_SUFFIX, "]"), s)
  s <- gsub("\\blog\\(", "np.log(", gsub("^", " ** ", s, fixed = TRUE))
  sub("(Intercept)", "Intercept", gsub("[T.TRUE]", "[T.True]", s, fixed = TRUE), fixed = TRUE)
}
designer <- function(rhs, d) {
  tt <- terms(as.formula(paste("~", rhs))); xl <- .getXlevels(tt, model.frame(tt, d))
  function(nd) model.matrix(tt, model.frame(tt, nd, xlev = xl))
}
jac <- function(f, p, h) do.call(cbind, lapply(seq_along(p), function(j) {
  e <- replace(0 * p, j, h[j]); (f(p + e) - f(p - e)) / (2 * h[j]) }))
gauss_hermite <- function(k) {  # for N(0, 1); log weights by recurrence, so that the tails are accurate
  if (k == 1) return(list(z = 0, lw = 0))
  J <- matrix(0, k, k); J[cbind(1:(k - 1), 2:k)] <- sqrt(1:(k - 1)); z <- eigen(J + t(J), TRUE)$values
  a <- 0 * z; b <- a + 1
  for (j in 1:(k - 1)) { n <- (z * b - sqrt(j - 1) * a) / sqrt(j); a <- b; b <- n }
  list(z = z, lw = -log(k) - 2 * log(abs(b)))
}
lower <- function(th) if (length(th) == 1) matrix(th) else matrix(c(th[1], th[2], 0, th[3]), 2)
# Marginal log likelihood by adaptive quadrature, one or two random effects; p = c(Cholesky factor, beta).
agq <- function(X, Z, y, size, off, g, binom, k) {
  q <- ncol(Z); nt <- q * (q + 1) / 2; g <- as.integer(factor(g)); G <- max(g); gh <- gauss_hermite(k)
  i1 <- rep(1:k, k^(q - 1)); i2 <- rep(1:k, each = k)
  z1 <- gh$z[i1]; z2 <- if (q == 2) gh$z[i2] else 0 * z1
  lw <- gh$lw[i1] + (if (q == 2) gh$lw[i2] else 0) + (z1^2 + z2^2) / 2
  const <- if (binom) sum(lchoose(size, y)) else -sum(lgamma(y + 1))
  ll <- if (binom) function(e) y * e + size * plogis(-e, log.p = TRUE) else function(e) y * e - exp(e)
  rs <- function(x) drop(rowsum(x, g))
  function(p) {
    A <- Z %*% lower(p[1:nt]); a1 <- A[, 1]; a2 <- if (q == 2) A[, 2] else 0 * a1
    e0 <- drop(X %*% p[-(1:nt)]) + off; u1 <- u2 <- numeric(G)
    f <- function(u1, u2) rs(ll(e0 + a1 * u1[g] + a2 * u2[g])) - (u1^2 + u2^2) / 2
    for (it in 1:200) {
      e <- e0 + a1 * u1[g] + a2 * u2[g]
      mu <- if (binom) size * plogis(e) else exp(e); w <- if (binom) mu * plogis(-e) else mu
      g1 <- rs(a1 * (y - mu)) - u1; g2 <- rs(a2 * (y - mu)) - u2
      h11 <- rs(w * a1^2) + 1; h12 <- rs(w * a1 * a2); h22 <- rs(w * a2^2) + 1; det <- h11 * h22 - h12^2
      s1 <- (h22 * g1 - h12 * g2) / det; s2 <- (h11 * g2 - h12 * g1) / det
      if (max(abs(s1), abs(s2)) < 1e-12) break
      f0 <- f(u1, u2); t <- rep(1, G)
      for (h in 1:40) { bad <- !(f(u1 + t * s1, u2 + t * s2) >= f0 - 1e-9); if (!any(bad)) break; t[bad] <- t[bad] / 2 }
      u1 <- u1 + t * s1; u2 <- u2 + t * s2
    }
    c11 <- sqrt(h22 / det); c21 <- -h12 / det / c11; c22 <- 1 / sqrt(h22)
    U1 <- u1 + c11 %o% z1; U2 <- u2 + c21 %o% z1 + c22 %o% z2
    M <- rowsum(ll(e0 + a1 * U1[g, , drop = FALSE] + a2 * U2[g, , drop = FALSE]), g) - (U1^2 + U2^2) / 2 + rep(lw, each = G)
    mx <- apply(M, 1, max); sum(mx + log(rowSums(exp(M - mx))) - log(det) / 2) + const
  }
}
# The same likelihood (binary outcome, two random effects) by brute force on a fine fixed grid, with exact derivatives.
on_grid <- function(p, X, Z, y, g, h) {
  U <- as.matrix(expand.grid(seq(-6.5, 6.5, h), seq(-6.5, 6.5, h))); U <- U[rowSums(U^2) < 6.5^2, ]
  lw <- rowSums(dnorm(U, log = TRUE)) + 2 * log(h); B <- U %*% t(lower(p[1:3])); ll <- 0; gr <- 0 * p; H <- 0
  for (i in split(seq_along(y), g)) {
    x <- X[i, , drop = FALSE]; z <- Z[i, , drop = FALSE]; E <- drop(x %*% p[-(1:3)]) + tcrossprod(z, B)
    l <- colSums(plogis((2 * y[i] - 1) * E, log.p = TRUE)) + lw; w <- exp(l - max(l)); ll <- ll + max(l) + log(sum(w))
    keep <- w > 1e-13; w <- w[keep] / sum(w); u <- U[keep, ]; mu <- plogis(E[, keep, drop = FALSE]); S <- 0
    for (j in seq_along(i)) { W <- cbind(u[, 1] * z[j, 1], u * z[j, 2], matrix(x[j, ], nrow(u), ncol(x), byrow = TRUE))
      S <- S + W * (y[i[j]] - mu[j, ]); H <- H - crossprod(W * sqrt(w * mu[j, ] * (1 - mu[j, ]))) }
    s <- colSums(S * w); gr <- gr + s; H <- H + crossprod(S * sqrt(w)) - s %o% s
  }
  list(loglik = ll, gradient = gr, V = solve(-H))
}
hess <- function(f, p, se) numDeriv::hessian(function(u) f(p + u * se), 0 * p, method.args = list(eps = 0.02, r = 2)) / (se %o% se)

# Each fit returns par, V (and V_alt), mean(par, newdata, group) -> matrix, and native(newdata) to check it against.
fit_model <- function(fit, d, opt = list()) {
  fam <- fit$family; sides <- trimws(strsplit(to_r(fit$formula), "~")[[1]]); y <- sides[1]; rhs <- sides[2]
  offs <- if (is.null(fit$exposure)) "" else sprintf(" + offset(log(%s))", fit$exposure)
  off <- function(nd) if (is.null(fit$exposure)) 0 else log(nd[[fit$exposure]])
  lhs <- if (is.null(fit$trials)) y else sprintf("cbind(%s, %s - %s)", y, fit$trials, y)
  run <- function(...) { r$call <<- sprintf(...); eval(parse(text = r$call)[[1]], list2env(list(d = d), parent = globalenv())) }
  r <- list(pkgs = "stats", call = ""); ctl <- "control = glm.control(epsilon = 1e-13, maxit = 200)"
  if (grepl("\\([^()]*\\|", rhs)) {
    f <- as.formula(paste("~", rhs)); bar <- reformulas::findbars(f)[[1]]
    X <- designer(deparse1(reformulas::nobars(f)[[2]]), d); Z <- designer(deparse1(bar[[2]]), d); grp <- deparse1(bar[[3]])
    binom <- fam == "logistic"; fine <- identical(fit$quadrature, "converged"); k <- if (fine) 101L else fit$quadrature; q <- ncol(Z(d)); nt <- q * (q + 1) / 2; own <- q == 2 && k > 1
    m <- run("lme4::glmer(%s ~ %s%s, d, %s, nAGQ = %d, control = glmerControl(optimizer = 'bobyqa', calc.derivs = TRUE, %s))",
             lhs, rhs, offs, if (binom) "binomial" else "poisson", if (own) 1L else k,
             if (isTRUE(opt$defaults)) "optCtrl = list(maxfun = 1e5)" else "tolPwrss = 1e-13, optCtrl = list(maxfun = 1e5, rhoend = 1e-9)")
    r$pkgs <- "lme4"; p <- c(getME(m, "theta"), fixef(m)); V <- 2 * solve(m@optinfo$derivs$Hessian)
    mk <- function(k) agq(X(d), Z(d), d[[y]], if (is.null(fit$trials)) 1 else d[[fit$trials]], off(d), d[[grp]], binom, k)
    L <- mk(k); r$loglik <- as.numeric(logLik(m)); r$rtol <- 1e-3; r$se_rtol <- 0.01
    if (fine) {
      p[] <- opt$start; at <- function(h) on_grid(p, X(d), Z(d), d[[y]], d[[grp]], h)
      for (i in 1:15) { o <- at(0.1); V <- o$V; step <- drop(V %*% o$gradient); p <- p + step; if (max(abs(step) / sqrt(diag(V))) < 1e-5) break }
      stopifnot(i < 15); r$loglik <- o$loglik; o <- at(0.07)
      r$also <- list(finer_grid = list(loglik = o$loglik, largest_shift_in_se = max(abs(V %*% o$gradient) / sqrt(diag(V)))),
                     agq_loglik_at_these_estimates = lapply(c(`11` = 11, `21` = 21, `31` = 31, `51` = 51, `101` = 101), function(k) mk(k)(p)))
      r$call <- "NOT a package fit (glmer has only Laplace here): on_grid() in the generating script, trapezoid rule with step 0.1 over both random effects, Newton's method"
    } else if (own) {
      p[] <- nlminb(p, function(p) -L(p), control = list(rel.tol = 1e-9))$par; se <- pmax(0.05 * abs(p), 0.02)
      for (i in 1:3) { V <- solve(-hess(L, p, se)); se <- sqrt(diag(V)); step <- drop(V %*% t(jac(L, p, 1e-4 * se))); p <- p + step
        if (i > 1 && max(abs(step / se)) < 1e-4) break }
      stopifnot(max(abs(step / se)) < 1e-3); r$loglik <- L(p)
      r$call <- sprintf("NOT a package fit (glmer has only Laplace here): agq() in the generating script, %d x %d adaptive Gauss-Hermite points, nlminb then Newton; agq() reproduces glmer on the other mixed cases", k, k)
    } else {
      Vo <- solve(-hess(L, p, sqrt(diag(V)))); se <- sqrt(diag(Vo)); step <- drop(Vo %*% t(jac(L, p, 1e-4 * se)))
      cat(sprintf("   glmer vs agq(): loglik %.2g, Newton step/SE %.2g, SE %.2g\n", r$loglik - L(p), max(abs(step / se)), max(abs(sqrt(diag(V)) / se - 1))))
      if (k > 1 && abs(r$loglik - L(p)) > 1e-3) { r$loglik_note <- sprintf("Full log likelihood at glmer's estimates; logLik() with nAGQ > 1 leaves out a constant and prints %.4f.", r$loglik); r$loglik <- L(p) }
      r$native <- function(nd) predict(m, nd, type = "response", re.form = NA)
      if (k == 1) {
        t <- glmmTMB::glmmTMB(formula(m), d, family = if (binom) binomial else poisson)
        r$also <- list(glmmTMB_laplace = list(coefficients = unname(glmmTMB::fixef(t)$cond), std_errors = unname(sqrt(diag(vcov(t)$cond))),
                       sd = I(unname(attr(glmmTMB::VarCorr(t)$cond[[1]], "stddev"))), loglik = as.numeric(logLik(t))))
      }
    }
    if (k > 1 && !fine) {  # how far the answer would move with more points
      k2 <- if (q == 2) k + 20 else 150; L2 <- mk(k2); se <- sqrt(diag(V))
      r$also <- list(more_points = list(points = k2, loglik = L2(p), largest_shift_in_se = max(abs(V %*% t(jac(L2, p, 1e-4 * se)) / se))))
    }
    S <- tcrossprod(lower(p[1:nt])); zs <- seq(-8.5, 8.5, by = 0.02); ws <- dnorm(zs) * 0.02
    r$extra <- c(list(group = grp, n_groups = length(unique(d[[grp]])), random_sd = as.list(setNames(sqrt(diag(S)), to_patsy(colnames(Z(d)))))),
                 if (q == 2) list(random_correlation = cov2cor(S)[1, 2]), r$also)
    r$mean <- function(p, nd, group) {
      e <- drop(X(nd) %*% p[-(1:nt)]) + off(nd)
      if (group == "median") return(cbind(if (binom) plogis(e) else exp(e)))
      s <- sqrt(rowSums((Z(nd) %*% lower(p[1:nt]))^2))
      if (!binom) return(cbind(exp(e + s^2 / 2)))
      key <- complex(real = e, imaginary = s); u <- unique(key)
      cbind(drop(plogis(Re(u) + Im(u) %o% zs) %*% ws)[match(key, u)])
    }
    return(c(r, list(par = p, V = V, idx = nt + seq_along(fixef(m)), terms = names(fixef(m)), not_covariates = grp)))
  }
  if (grepl("^(zero|hurdle)", fam)) {
    parts <- trimws(strsplit(rhs, "|", fixed = TRUE)[[1]]); X <- designer(parts[1], d); Z <- designer(parts[2], d)
    hur <- grepl("hurdle", fam); nb <- grepl("negative", fam); kx <- ncol(X(d)); kz <- ncol(Z(d))
    m <- run("pscl::%s(%s ~ %s%s | %s, d, dist = '%s', reltol = 1e-16, maxit = 10000)", if (hur) "hurdle" else "zeroinfl", y, parts[1], offs, parts[2], if (nb) "negbin" else "poisson")
    pieces <- function(p, nd) { mu <- exp(drop(X(nd) %*% p[1:kx]) + off(nd))
      list(mu = mu, pi = plogis(drop(Z(nd) %*% p[kx + 1:kz])),
           lf = function(v) if (nb) dnbinom(v, mu = mu, size = exp(p[kx + kz + 1]), log = TRUE) else dpois(v, mu, log = TRUE)) }
    L <- function(p) with(pieces(p, d), { v <- d[[y]]; f0 <- exp(lf(0))
      sum(if (hur) ifelse(v == 0, log1p(-pi), log(pi) + lf(v) - log1p(-f0)) else ifelse(v == 0, log(pi + (1 - pi) * f0), log1p(-pi) + lf(v))) })
    p <- c(coef(m), if (nb) log(m$theta)); se <- c(sqrt(diag(vcov(m))), if (nb) m$SE.logtheta); V <- solve(-hess(L, p, se))
    step <- drop(V %*% t(jac(L, p, 1e-3 * se))); gap <- max(abs(sqrt(diag(V)) / se - 1))
    cat(sprintf("   pscl: Newton step/SE %.2g, SE vs Richardson Hessian %.2g\n", max(abs(step / se)), gap))
    stopifnot(abs(L(p) - logLik(m)) < 1e-6, max(abs(step / se)) < 1e-2, gap < 0.02)
    r$call <- paste0(r$call, ", then one Newton step and a numDeriv Hessian of the same likelihood (pscl drops theta from vcov and uses optim's coarse Hessian)")
    r$mean <- function(p, nd, group) with(pieces(p, nd), cbind(if (hur) pi * mu / (1 - exp(lf(0))) else (1 - pi) * mu))
    if (hur && nb) r$se_note <- "The mean depends on theta, and these SEs include its uncertainty; marginaleffects holds theta fixed and so differs."
    p <- p + step; r$pkgs <- c("pscl", "numDeriv")
    return(c(r, list(par = p, V = V, idx = 1:(kx + kz), terms = c(colnames(X(d)), colnames(Z(d))), loglik = L(p), model = m,
      tags = list(part = rep(c("count", "zero"), c(kx, kz))), native = function(nd) predict(m, nd, type = "response"),
      extra = if (nb) list(theta = exp(p[[kx + kz + 1]]), alpha = exp(-p[[kx + kz + 1]])))))
  }
  X <- designer(rhs, d)
  if (fam == "ordinal") {
    cats <- lev(d[[y]]); d[[y]] <- factor(d[[y]], cats, ordered = TRUE); K <- length(cats) - 1; link <- fit$link %||% "logit"
    m <- run("ordinal::clm(%s ~ %s, data = d, link = '%s', control = list(gradTol = 1e-9, relTol = 1e-10))", y, rhs, link)
    cdf <- if (link == "logit") plogis else pnorm; r$pkgs <- "ordinal"
    r$mean <- function(p, nd, group) { P <- cdf(outer(-drop(X(nd)[, -1, drop = FALSE] %*% p[-(1:K)]), p[1:K], "+")); cbind(P, 1) - cbind(0, P) }
    return(c(r, list(par = coef(m), V = vcov(m), idx = K + seq_along(m$beta), terms = names(m$beta), cats = cats, loglik = m$logLik,
      native = function(nd) predict(m, nd[setdiff(names(nd), y)], type = "prob")$fit,
      extra = list(thresholds = unname(m$alpha), threshold_std_errors = unname(sqrt(diag(vcov(m)))[1:K])))))
  }
  if (fam == "multinomial") {
    cats <- lev(d[[y]]); d[[y]] <- factor(d[[y]], cats); K <- length(cats) - 1; r$pkgs <- "nnet"
    m <- run("nnet::multinom(%s ~ %s, d, Hess = TRUE, trace = FALSE, reltol = 1e-16, abstol = 0, maxit = 10000)", y, rhs)
    r$mean <- function(p, nd, group) { E <- exp(cbind(0, X(nd) %*% matrix(p, ncol = K))); E / rowSums(E) }
    p <- c(t(coef(m))); V <- solve(m$Hessian); r$call <- paste0(r$call, ", then one Newton step")
    p <- p + drop(V %*% c(crossprod(X(d), (outer(d[[y]], levels(d[[y]]), "==") - r$mean(p, d))[, -1])))
    return(c(r, list(par = p, V = V, idx = seq_along(p), terms = rep(colnames(coef(m)), K), cats = cats, loglik = as.numeric(logLik(m)), model = m,
      tags = list(category = rep(cats[-1], each = ncol(coef(m)))), native = function(nd) predict(m, nd, type = "probs"))))
  }
  if (fam == "beta-binomial") {
    m <- run("glmmTMB::glmmTMB(%s ~ %s, d, family = glmmTMB::betabinomial())", lhs, rhs); p <- m$fit$par; r$pkgs <- "glmmTMB"
    for (i in 1:3) { H <- numDeriv::jacobian(m$obj$gr, p); V <- solve((H + t(H)) / 2); p <- p - drop(V %*% c(m$obj$gr(p))) }
    k <- length(p) - 1; r$call <- paste0(r$call, ", then Newton steps on its own gradient")
    r$mean <- function(p, nd, group) plogis(X(nd) %*% p[1:k])
    return(c(r, list(par = p, V = V, idx = 1:k, terms = colnames(X(d)), loglik = -as.numeric(m$obj$fn(p)),
      native = function(nd) predict(m, nd, type = "response"), extra = list(precision = exp(p[[k + 1]]), rho = 1 / (1 + exp(p[[k + 1]]))))))
  }
  if (fam == "linear") m <- run("lm(%s ~ %s, d)", y, rhs)
  else if (fam == "negative-binomial") { r$pkgs <- "MASS"
    m <- run("MASS::glm.nb(%s ~ %s%s, d, control = glm.control(epsilon = 1e-11, maxit = 100))", y, rhs, offs)
  } else {
    rf <- switch(fam, logistic = "binomial('logit')", probit = "binomial('probit')", cloglog = "binomial('cloglog')", `log-binomial` = "binomial('log')",
      `modified-poisson` = "poisson('log')", `quasi-poisson` = "quasipoisson('log')", poisson = sprintf("poisson('%s')", fit$link %||% "log"), gamma = sprintf("Gamma('%s')", fit$link))
    start <- if (fam == "log-binomial" || isTRUE(fit$link %in% c("identity", "sqrt")))
      sprintf(", start = c(%.3f, rep(0, %d))", eval(parse(text = rf))$linkfun(mean(d[[y]])), ncol(X(d)) - 1) else ""
    m <- run("glm(%s ~ %s%s, %s, d%s, %s)", lhs, rhs, offs, rf, start, ctl)
    stopifnot(m$converged, !m$boundary)
  }
  F <- family(m); p <- coef(m); k <- length(p); stopifnot(!anyNA(p))
  r$mean <- function(p, nd, group) cbind(F$linkinv(drop(X(nd) %*% p) + off(nd)))
  r$design <- X
  V <- vcov(m); x <- X(d); h <- 1e-4 * sqrt(diag(V)); robust <- fit$robust %||% if (fam == "modified-poisson") "HC0"
  r$loglik <- if (fam == "quasi-poisson") NA else as.numeric(logLik(m))
  if (!is.null(fit$cluster)) {
    type <- if (fam == "linear") "HC1" else "HC0"; V <- sandwich::vcovCL(m, d[[fit$cluster]], type = type); r$pkgs <- c(r$pkgs, "sandwich")
    r$call <- sprintf("%s; sandwich::vcovCL(type = '%s', cadjust = TRUE)", r$call, type)
    if (type == "HC0") { r$V_alt <- sandwich::vcovCL(m, d[[fit$cluster]], type = "HC1")
      r$se_note <- "std_error corrects by G/(G-1) only; std_error_alt also by (n-1)/(n-k), as statsmodels does." }
  } else if (!is.null(robust)) {
    V <- sandwich::vcovHC(m, type = robust); r$pkgs <- c(r$pkgs, "sandwich"); r$call <- sprintf("%s; sandwich::vcovHC(type = '%s')", r$call, robust)
  } else if (fam == "negative-binomial") {
    v <- d[[y]]; score <- function(q) { mu <- exp(drop(x %*% q[1:k]) + off(d)); th <- exp(q[k + 1])
      c(crossprod(x, th * (v - mu) / (th + mu)), th * sum(digamma(v + th) - digamma(th) + log(th / (th + mu)) + (mu - v) / (th + mu))) }
    r$V_alt <- solve(-jac(score, c(p, log(m$theta)), c(h, 1e-5)))[1:k, 1:k]; r$extra <- list(theta = m$theta, alpha = 1 / m$theta)
    r$se_note <- "std_error: expected information with theta held fixed (glm.nb); std_error_alt: observed information, theta estimated jointly."
  } else if (!paste(F$family, F$link) %in% c("gaussian identity", "binomial logit", "poisson log", "quasipoisson log", "Gamma inverse")) {
    score <- function(b) { e <- drop(x %*% b) + off(d); mu <- F$linkinv(e); drop(crossprod(x, m$prior.weights * (m$y - mu) * F$mu.eta(e) / F$variance(mu))) }
    H <- -jac(score, p, h); step <- solve(H, score(p)); stopifnot(max(abs(step) / sqrt(diag(V))) < 1e-3); p <- p + step
    r$V_alt <- summary(m)$dispersion * solve(H); r$call <- paste0(r$call, ", then one Newton step")
    r$se_note <- "Non-canonical link. std_error: expected information (glm); std_error_alt: observed information."
  }
  if (fam %in% c("gamma", "quasi-poisson")) r$extra <- list(dispersion = summary(m)$dispersion)
  if (fam == "gamma") { s <- summary(m)$dispersion; r$loglik_alt <- sum(dgamma(m$y, 1 / s, scale = fitted(m) * s, log = TRUE))
    r$loglik_note <- "loglik uses dispersion = deviance/n (R); loglik_alt the Pearson dispersion (statsmodels)." }
  c(r, list(par = p, V = V, idx = 1:k, terms = names(p), model = m, native = function(nd) predict(m, nd, type = "response")))
}

P <- function(at = list(), covariates = "typical", group = NULL) list(at = at, covariates = covariates, group = group)
D <- function(variable, values, covariates = "typical", scale = "difference", at = list(), group = NULL)
  list(variable = variable, values = values, at = at, covariates = covariates, scale = scale, group = group)
# The usual battery: predictions, differences and ratios, each typical and observed.
usual <- function(at, variable, values, by = list(), groups = list(NULL), order = c("typical", "observed")) {
  p <- k <- list()
  for (g in groups) for (cv in order) { p <- c(p, list(P(at, cv, g)))
    for (s in c("difference", "ratio")) k <- c(k, list(D(variable, values, cv, s, by, g))) }
  list(predictions = p, contrasts = k)
}
BOTH <- list("median", "population")

make_case <- function(id, data, fit, ask, boot = FALSE, more = list(), ...) {
  cat(id, "\n"); opt <- list(...); d <- load_data(data); f <- as.formula(to_r(fit$formula)); y <- all.vars(f[[2]])
  d <- d[unique(c(all.vars(f), fit$exposure, fit$trials, fit$cluster))]; n_all <- nrow(d); d <- d[complete.cases(d), ]; event <- NULL
  if (is.character(d[[y]]) && fit$family != "multinomial") { event <- lev(d[[y]])[2]; d[[y]] <- as.integer(d[[y]] == event) }
  for (v in setdiff(names(d), y)) if (is.character(d[[v]])) d[[v]] <- factor(d[[v]], lev(d[[v]]))
  r <- fit_model(fit, d, opt); se <- sqrt(diag(r$V)); gap <- 0
  covs <- setdiff(all.vars(f[[3]]), r$not_covariates)
  typical <- function(v) { x <- d[[v]]
    if (is.numeric(x) && !all(x %in% 0:1) && !grepl(sprintf("C(%s)", v), fit$formula, fixed = TRUE)) return(mean(x))
    u <- unique(x); n <- tabulate(match(x, u)); if (sum(n == max(n)) > 1) stop("tied mode: ", v); u[which.max(n)] }
  frame <- function(set, covariates) {
    nd <- if (covariates == "typical") d[1, ] else d
    if (covariates == "typical") for (v in setdiff(covs, names(set))) nd[[v]] <- typical(v)
    if (!is.null(fit$exposure)) nd[[fit$exposure]] <- 1
    for (v in names(set)) { nd[[v]] <- if (is.factor(d[[v]])) factor(set[[v]], levels(d[[v]])) else set[[v]]; stopifnot(!anyNA(nd[[v]])) }
    nd }
  grid <- function(at) { if (!length(at)) return(list(list()))  # the last variable varies fastest
    g <- expand.grid(rev(at), stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE)[names(at)]; lapply(seq_len(nrow(g)), function(i) as.list(g[i, , drop = FALSE])) }
  ses <- function(J) { s <- sqrt(rowSums((J %*% r$V) * J)); if (is.null(r$V_alt)) return(list(std_error = s))
    a <- sqrt(rowSums((J %*% r$V_alt) * J)); gap <<- max(gap, abs(a / s - 1)); list(std_error = s, std_error_alt = a) }
  rows <- function(set, fun) { est <- fun(r$par); s <- ses(jac(fun, r$par, 1e-4 * se))
    lapply(seq_along(est), function(j) c(set, if (!is.null(r$cats)) list(category = r$cats[j]), list(estimate = est[[j]]), lapply(s, `[[`, j))) }
  block <- function(a) {
    out <- do.call(c, lapply(grid(a$at), function(set) {
      if (is.null(a$variable)) { nd <- frame(set, a$covariates); fun <- function(p) colMeans(r$mean(p, nd, a$group))
        if (!is.null(r$native) && !identical(a$group, "population"))
          stopifnot(max(abs(colMeans(matrix(r$native(nd), nrow(nd))) / fun(r$par) - 1)) < 2e-4)
      } else { nd <- lapply(a$values, function(v) frame(c(set, setNames(list(v), a$variable)), a$covariates)); op <- if (a$scale == "ratio") `/` else `-`
        fun <- function(p) op(colMeans(r$mean(p, nd[[2]], a$group)), colMeans(r$mean(p, nd[[1]], a$group))) }
      rows(set, fun) }))
    held <- if (a$covariates == "typical") { vs <- setdiff(covs, c(names(a$at), a$variable)); list(held = obj(setNames(lapply(vs, typical), vs))) }
    a$at <- obj(lapply(a$at, I)); c(list(args = Filter(Negate(is.null), a)), held, list(rows = out)) }
  preds <- lapply(c(ask$predictions, more), block); cons <- lapply(ask$contrasts, block)
  cs <- ses(diag(length(r$par))[r$idx, , drop = FALSE])
  coefs <- lapply(seq_along(r$idx), function(j) c(list(term = to_patsy(r$terms[j])), lapply(r$tags, `[[`, j), list(estimate = r$par[[r$idx[j]]]), lapply(cs, `[[`, j)))
  if (!is.null(r$model)) tryCatch({  # second opinion on the delta method: first row of the first typical and observed blocks
    worst <- c(0, 0)
    for (i in 1:2) { a <- ask$predictions[[i]]
      me <- suppressWarnings(marginaleffects::avg_predictions(r$model, newdata = frame(grid(a$at)[[1]], a$covariates), type = if (is.null(r$cats)) "response" else "probs",
              vcov = if (inherits(r$model, "lm")) r$V else TRUE, numderiv = "fdcenter"))
      mine <- preds[[i]]$rows[seq_len(nrow(me))]
      worst <- pmax(worst, c(max(abs(me$estimate / sapply(mine, `[[`, "estimate") - 1)), max(abs(me$std.error / sapply(mine, `[[`, "std_error") - 1)))) }
    cat(sprintf("   vs marginaleffects: estimate %.1g, SE %.1g\n", worst[1], worst[2]))
  }, error = function(e) cat("   marginaleffects failed:", substr(conditionMessage(e), 1, 120), "\n"))
  bs <- NULL
  if (boot && BOOT_R > 0) {
    a <- ask$predictions[[1]]; nds <- lapply(grid(a$at), frame, a$covariates); big <- do.call(rbind, nds); cell <- rep(seq_along(nds), sapply(nds, nrow))
    units <- if (is.null(fit$cluster)) as.list(seq_len(nrow(d))) else split(seq_len(nrow(d)), d[[fit$cluster]], drop = TRUE)
    x <- model.matrix(r$model); v <- d[[y]]; Xb <- r$design(big); F <- family(r$model); stopifnot(is.null(fit$exposure), is.null(fit$trials))
    stat <- function(u, i) tryCatch({ i <- unlist(units[i], use.names = FALSE); xi <- x[i, ]; vi <- v[i]
      m <- suppressWarnings(if (fit$family == "negative-binomial") glm.nb(vi ~ 0 + xi, start = r$par, init.theta = r$model$theta)
                            else glm.fit(xi, vi, family = F, start = r$par, control = list(maxit = 100)))
      stopifnot(m$converged); c(rowsum(F$linkinv(Xb %*% m$coefficients), cell) / tabulate(cell)) }, error = function(e) rep(NA_real_, length(nds)))
    set.seed(20240101); b <- boot::boot(seq_along(units), stat, R = BOOT_R); r$pkgs <- c(r$pkgs, "boot")
    bs <- list(method = "percentile", level = 0.95, R = BOOT_R, failed = sum(is.na(b$t[, 1])), resampled = fit$cluster %||% "rows", args = preds[[1]]$args,
      rows = lapply(seq_along(b$t0), function(j) { ci <- boot::boot.ci(b, type = "perc", index = j)$percent[4:5]; row <- preds[[1]]$rows[[j]]
        c(row[!grepl("^std_error", names(row))], list(conf_low = ci[1], conf_high = ci[2], boot_sd = sd(b$t[, j], na.rm = TRUE))) }))
  }
  Filter(Negate(is.null), list(id = id, data = data, fit = fit, source = paste0(r$call, " [", ver(r$pkgs), "]"), note = opt$note, event = event,
    n = nrow(d), n_dropped = n_all - nrow(d), loglik = r$loglik, loglik_alt = r[["loglik_alt"]], loglik_note = r[["loglik_note"]],
    rtol = opt$rtol %||% r[["rtol"]] %||% 1e-5, se_rtol = opt$se_rtol %||% r[["se_rtol"]] %||% (0.001 + ceiling(1000 * gap) / 1000), se_note = r[["se_note"]],
    coefficients = coefs, extra = r[["extra"]], predictions = preds, contrasts = cons, bootstrap = bs))
}
CASES <- list()
case <- function(id, ...) CASES[[id]] <<- tryCatch(make_case(id, ...), error = function(e) { cat("   FAILED:", conditionMessage(e), "\n"); FAILED <<- TRUE; NULL })
FAILED <- FALSE
M <- function(formula, family, ...) list(formula = formula, family = family, ...)
finish <- function(path) { write_json(unname(CASES), path, auto_unbox = TRUE, digits = I(12), pretty = 1, na = "null", null = "null")
  cat(length(CASES), "cases written\n"); if (FAILED) stop("some cases failed") }
