"""What `transformers` makes of the texts and the masked batch in the JSON on standard input."""

import json
import sys

import torch
from transformers import AutoTokenizer, BertModel

given = json.load(sys.stdin)
tokenizer = AutoTokenizer.from_pretrained(given["model"])
model = BertModel.from_pretrained(given["model"], attn_implementation="eager").eval()

# Equation 1, from the segments alone: a position sees every token of the first segment, and the tokens up to itself.
ids, segments, present = (torch.tensor(given[name]) for name in ("ids", "segments", "present"))
length = ids.shape[1]
seen = ((segments == 0)[:, None, :] | torch.ones(length, length).tril().bool()) & present.bool()[:, None, :]
mask = torch.zeros(seen.shape).masked_fill(~seen, float("-inf"))[:, None]
with torch.no_grad():
    states = model(input_ids=ids, token_type_ids=segments, attention_mask=mask).last_hidden_state

token_ids = tokenizer(given["texts"], add_special_tokens=False)["input_ids"]
json.dump({"ids": token_ids, "states": states[present.bool()].flatten().tolist()}, sys.stdout)
