description: The 279 features of the program MaZda, under its default normalisation.
features: [mazda]
