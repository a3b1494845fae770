# cc -O2 -o model model.c -lm && frugal-bayes run model.yaml
parameters:
  amplitude: [0, 10]
  rate: { logUniform: [0.01, 10] }
program: [./model]
input: numbers
