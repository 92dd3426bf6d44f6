# Raw posts in either language, to checked headlines for people to read. Each adapter's base is downloaded once.
form: readable
languages:
  zh: { model: ../models/bert-chinese }
  en: { model: ../models/bart-english }
generate: { beam: 1 }
