"""`glmreport app`: from a data file to a draft, by pointing. docs/app.md describes its parts."""
