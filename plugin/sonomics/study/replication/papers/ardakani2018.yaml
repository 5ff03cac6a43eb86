title: Ardakani 2018
citation: >-
  A. Abbasian Ardakani, A. Rasekhi, A. Mohammadi, E. Motevalian, B. Khalili Najafabad.
  Differentiation between metastatic and tumour-free cervical lymph nodes in patients with papillary
  thyroid carcinoma by grey-scale sonographic texture analysis. Polish Journal of Radiology 83,
  e37–e46, 2018.
data: 274 ultrasound images of cervical lymph nodes, metastatic against tumour-free
model: LDA and the nearest neighbour, on MaZda features chosen by FFPA under the 3-sigma normalisation
published: {accuracy: 0.989, auc: 0.996}
protocol: {scheme: leave_one_out, on_all_rows: [fisher, poe_acc, ffpa, lda_projection]}
comparisons:
  - title: Fisher
    show: [roc, ranking]
    runs:
      Default:
        features: ["*_mazda_*"]
        steps: &fisher [{use: fisher}, {use: impute}, {use: z_score}, {use: lda_projection}, {use: knn}]
        published: {accuracy: 0.8869, auc: 0.908}
      3 sigma:
        features: ["*_mazda-3sigma_*"]
        steps: *fisher
        published: {accuracy: 0.927, auc: 0.943}
      1–99%:
        features: ["*_mazda-1to99_*"]
        steps: *fisher
        published: {accuracy: 0.9051, auc: 0.925}
  - title: POE+ACC
    show: [roc, ranking]
    runs:
      Default:
        features: ["*_mazda_*"]
        steps: &poe_acc [{use: poe_acc}, {use: impute}, {use: z_score}, {use: lda_projection}, {use: knn}]
        published: {accuracy: 0.9051, auc: 0.927}
      3 sigma:
        features: ["*_mazda-3sigma_*"]
        steps: *poe_acc
        published: {accuracy: 0.916, auc: 0.934}
      1–99%:
        features: ["*_mazda-1to99_*"]
        steps: *poe_acc
        published: {accuracy: 0.9452, auc: 0.963}
  - title: FFPA
    show: [roc, projection]
    runs:
      Default:
        features: ["*_mazda_*"]
        published: {accuracy: 0.927, auc: 0.945}
      3 sigma:
        features: ["*_mazda-3sigma_*"]
        published: {accuracy: 0.989, auc: 0.996}
      1–99%:
        features: ["*_mazda-1to99_*"]
        published: {accuracy: 0.9671, auc: 0.979}
unmeasured:
  - The paper selected GLevNonU and RLNonUni, which grow with the area of the outline, so they may tell the size of the node rather than its texture.
