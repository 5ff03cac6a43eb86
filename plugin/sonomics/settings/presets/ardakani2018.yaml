description: Ardakani 2018, ultrasound. MaZda's 279 features under each of its 3 normalisations.
features: [mazda, mazda-3sigma, mazda-1to99]
