# LCSTS with the BERT generator, which takes no template. docs/bert.md has the command that trains the model.
form: corpus
stages: [filter, vocabulary, generate]
languages:
  zh: { model: ~/.cache/headwater/models/lcsts-bert }
filter: { minScore: 3 }
generate: { architecture: unilm, beam: 3 }
