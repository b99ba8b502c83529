"""run_app.py APP PROVIDER MODELS: uses a real app, and fails unless its model ran on the provider."""

import sys

import onnxruntime

app, provider, models = sys.argv[1], sys.argv[2] + "ExecutionProvider", sys.argv[3]
used = []
run = onnxruntime.InferenceSession.run


def watched_run(session, *arguments, **options):
    outputs = run(session, *arguments, **options)
    used.append(session.get_providers()[0])
    return outputs


onnxruntime.InferenceSession.run = watched_run

if app == "magika":
    from magika import Magika

    assert (
        Magika().identify_bytes(b"import os\n\ndef main():\n    print(os.getcwd())\n" * 4).output.label
        == "python"
    )
elif app == "markitdown":
    from markitdown import MarkItDown

    assert "watched_run" in MarkItDown().convert(__file__).text_content
elif app == "faster-whisper":
    import numpy
    from faster_whisper.vad import get_speech_timestamps

    assert get_speech_timestamps(numpy.zeros(16000, numpy.float32)) == []
elif app == "fastembed":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model("local", PoolingType.MEAN, True, ModelSource(hf="local/model"), 384)
    model = TextEmbedding("local", providers=[provider], specific_model_path=models)
    assert next(iter(model.embed(["A fix that lasts."]))).shape == (384,)
elif app == "chromadb":
    from pathlib import Path

    from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2

    ONNXMiniLM_L6_V2.DOWNLOAD_PATH = Path(models)
    assert len(ONNXMiniLM_L6_V2(preferred_providers=[provider])(["A fix that lasts."])[0]) == 384

assert set(used) == {provider}, used
