# Raw posts in either language, to headlines for people to read.
form: readable
languages:
  zh: { model: ../models/lcsts-starter }
  en: { model: ../models/gigaword-starter }
