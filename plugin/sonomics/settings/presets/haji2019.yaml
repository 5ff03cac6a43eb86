description: Haji 2019, ultrasound. 45 run features of an equalised frame and of its Haar bands.
frame: [576, 720]
images:
  - filters: [median, clahe]
features: [waveletglrlm]
