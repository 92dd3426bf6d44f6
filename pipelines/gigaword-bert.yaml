# Gigaword's own form with the BERT generator, which takes no template. docs/bert.md has the command that trains the model.
form: corpus
stages: [filter, vocabulary, generate]
languages:
  en: { model: ~/.cache/headwater/models/gigaword-bert }
generate: { architecture: unilm, beam: 3 }
