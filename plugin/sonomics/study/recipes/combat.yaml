# The default recipe, after each site's shift and scale are taken out. It needs --site.
format: 1
steps:
  - use: combat
  - use: screen
  - use: normal_scores
  - use: family_logistic
calibrate: true
