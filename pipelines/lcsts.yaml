# LCSTS as the papers use it: pairs scored 3 or more, with nothing cleaned away or filtered for being short.
form: corpus
languages:
  zh: { model: ../models/lcsts-starter }
filter: { minScore: 3 }
