# Writes a survey whose classes are plain to see, and what R's `survey` package finds from its true
# classes. Run it in this folder: Rscript make.R
suppressMessages(library(survey))
set.seed(1)

# Four strata of 15 clusters of 10 people. The class follows the stratum and the cluster.
n <- 600
stratum <- rep(1:4, each = n / 4)
cluster <- rep(1:60, each = 10)
area <- sample(c("east", "west"), n, replace = TRUE)
weight <- round(c(1, 2, 4, 3)[stratum] * runif(n, 0.5, 1.5), 1)
odds <- c(-2, 0, 1, 2.5)[stratum] + rnorm(60)[cluster] + 0.5 * (area == "east")
truth <- as.integer(runif(n) < plogis(odds))
answer <- function() round(10 * truth + rnorm(n), 1)
friend <- sapply(1:n, function(i) sample(setdiff(which(truth == truth[i]), i), 1))
people <- data.frame(a = answer(), b = answer(), friend, stratum, cluster, weight, area)
write.csv(people, "people.csv", row.names = FALSE, quote = FALSE)

people$truth <- truth
designs <- list(
  "none" = svydesign(~1, weights = rep(1, n), data = people),
  "weight" = svydesign(~1, weights = ~weight, data = people),
  "strata" = svydesign(~1, strata = ~stratum, weights = rep(1, n), data = people),
  "cluster" = svydesign(~cluster, weights = rep(1, n), data = people),
  "weight strata" = svydesign(~1, strata = ~stratum, weights = ~weight, data = people),
  "weight strata cluster" = svydesign(~cluster, strata = ~stratum, weights = ~weight, data = people)
)
rows <- NULL
for (design in names(designs)) for (level in c("all", "east", "west")) {
  part <- subset(designs[[design]], level == "all" | area == level)
  found <- svyciprop(~truth, part, method = "wilson")
  figures <- round(c(share = unname(coef(found)), low = confint(found)[1], high = confint(found)[2]), 5)
  rows <- rbind(rows, data.frame(design, level, t(figures)))
}
write.csv(rows, "expected.csv", row.names = FALSE, quote = FALSE)
cat("survey", format(packageVersion("survey")), "\n")
