# Gigaword's own form, in and out: lower case, tokenised, digits as #. Its ROUGE is comparable with the papers'.
form: corpus
languages:
  en: { model: ../models/gigaword-starter }
