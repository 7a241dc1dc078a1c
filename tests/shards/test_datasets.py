"""The manual's recipe for `datasets.map`, in several processes."""

import datasets

import lexmill as lm


def test_map_in_processes_and_from_the_cache(texts, gpt2_file, tmp_path):
    datasets.Dataset.from_dict({"text": texts}).save_to_disk(tmp_path)

    def mapped(tokenizer):
        def add_ids(table):
            ids = tokenizer.encode_batch(table["text"], threads=1)
            return table.append_column("input_ids", ids.to_arrow())

        dataset = datasets.load_from_disk(tmp_path).with_format("arrow")
        return dataset.map(add_ids, batched=True, batch_size=64, num_proc=2).with_format(None)

    tokenizer = lm.Tokenizer.load(gpt2_file)
    first = mapped(tokenizer)
    assert list(first["input_ids"]) == [tokenizer.encode(text) for text in texts]
    assert mapped(lm.Tokenizer.load(gpt2_file)).cache_files == first.cache_files
