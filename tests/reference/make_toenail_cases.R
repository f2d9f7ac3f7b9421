# Writes toenail_cases.json, the values from R for De Backer et al.'s toenail trial. From the repository's root:
#
#   GLMREPORT_TEST_DATA=<the folder of toenail.csv> Rscript tests/reference/make_toenail_cases.R [another file to write]
#
# It needs the R packages that make_cases.R lists. The data come from lme4's `toenail`, and are not redistributed
# here. The file has the columns patient, outcome (0 or 1), Tx (1 for terbinafine) and month.
script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
source(file.path(dirname(script), "cases.R"))

C_SUFFIX <- ""
load_data <- function(data) read.csv(file.path(Sys.getenv("GLMREPORT_TEST_DATA"), data$csv))
toenail <- function(name, effects, points, ...) {
  fit <- M(sprintf("outcome ~ Tx * month + (%s | patient)", effects), "logistic", quadrature = points)
  ask <- usual(list(Tx = c(0, 1), month = c(0, 3, 6, 12)), "Tx", c(0, 1), list(month = c(3, 12)), groups = BOTH)
  averages <- lapply(BOTH, function(group) P(list(Tx = c(0, 1)), "observed", group))
  case(paste0("toenail_", name), list(csv = "toenail.csv"), fit, ask, more = averages, ...)
}
toenail("laplace_glmer_defaults", "1", 1L, defaults = TRUE, rtol = 0.02, se_rtol = 0.05,
        note = "glmer's default tolPwrss stops short of the true Laplace optimum: see toenail_laplace.")
toenail("laplace", "1", 1L)
toenail("agq25", "1", 25L, note = "25 points have not converged here: see toenail_agq100.")
toenail("agq100", "1", 100L)
toenail("slope_laplace", "1 + month", 1L, note = "Laplace is far from the maximum-likelihood answer here: see toenail_slope_converged.")
toenail("slope_converged", "1 + month", "converged", start = c(8.5, -0.6, 0.8, -2.6, 0, -0.8, -0.3),
        note = "Adaptive quadrature converges slowly here: the 31 x 31 point fit is about half an SE from this one.")
finish(c(commandArgs(TRUE), file.path(dirname(script), "toenail_cases.json"))[1])
