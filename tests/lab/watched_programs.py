"""Small programs on the real bindings of ONNX Runtime. Each prints one line for each session that it has."""

# apps.py APP MODELS prints the model's name and the providers that each of the app's sessions reports.
APPS = """
import gc, multiprocessing, os, sys
import onnxruntime

def use(app, models):
    if app == "rapidocr":
        import cv2, numpy
        from rapidocr import RapidOCR
        image = numpy.full((120, 520, 3), 255, numpy.uint8)
        cv2.putText(image, "HELLO WORLD", (10, 80), cv2.FONT_HERSHEY_SIMPLEX, 2, (0, 0, 0), 4)
        kept = RapidOCR(params={"EngineConfig.onnxruntime.use_cuda": "CUDA" in os.environ})
        print("result", kept(image).txts)
    elif app == "fastembed":
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
        TextEmbedding.add_custom_model("local", PoolingType.MEAN, True, ModelSource(hf="local/model"), 384)
        kept = TextEmbedding("local", specific_model_path=models, providers=sys.argv[3:] or None)
        print("result", next(iter(kept.embed(["One prefix."])))[:3])
    elif app == "piper":
        from piper import PiperVoice
        kept = PiperVoice.load(models)
        print("result", len(list(kept.synthesize("One prefix. No change."))))
    else:
        from magika import Magika
        kept = Magika()
        print("result", kept.identify_bytes(open(__file__, "rb").read()).output.label)
    sessions = [one for one in gc.get_objects() if type(one) is onnxruntime.InferenceSession]
    for one in sorted(sessions, key=lambda one: one._model_path):
        print("session", os.path.basename(one._model_path), *one.get_providers(), flush=True)

if __name__ == "__main__":
    child = multiprocessing.get_context("spawn").Process(target=use, args=sys.argv[1:3])
    child.start()
    child.join()
    use(*sys.argv[1:3])
"""

TRANSFORMERS_JS = """
import { env, pipeline } from "@huggingface/transformers";
env.allowRemoteModels = false;
const [folder, device] = process.argv.slice(2);
const embed = await pipeline("feature-extraction", folder, { dtype: "fp32", device });
for (let i = 0; i < 3; ++i) console.log("result", (await embed("One prefix.")).data[0].toFixed(3));
for (const session of Object.values(embed.model.sessions)) console.log("session", session.config.device);
"""

# The others run relu.onnx five times with two threads. They try CUDA, and print what they got.

JAVA = """
import ai.onnxruntime.*;
import java.util.Map;

public class Main {
  public static void main(String[] words) throws Exception {
    var env = OrtEnvironment.getEnvironment();
    var options = new OrtSession.SessionOptions();
    options.setIntraOpNumThreads(2);
    String provider = "CUDA";
    try { options.addCUDA(0); } catch (OrtException error) { provider = "CPU"; }
    try (var session = env.createSession("relu.onnx", options)) {
      var input = OnnxTensor.createTensor(env, new float[1][8]);
      for (int i = 0; i < 5; ++i) session.run(Map.of("x", input)).close();
    }
    System.out.println(env.getVersion() + " " + provider);
  }
}
"""

GO = """
package main

import (
	"fmt"
	"os"

	ort "github.com/yalue/onnxruntime_go"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	ort.SetSharedLibraryPath(os.Getenv("ORT_DYLIB_PATH"))
	must(0, ort.InitializeEnvironment())
	options := must(ort.NewSessionOptions())
	must(0, options.SetIntraOpNumThreads(2))
	provider := "CPU"
	cuda, err := ort.NewCUDAProviderOptions()
	if err == nil && options.AppendExecutionProviderCUDA(cuda) == nil {
		provider = "CUDA"
	}
	session := must(ort.NewDynamicAdvancedSession("relu.onnx", []string{"x"}, []string{"y"}, options))
	input := must(ort.NewEmptyTensor[float32](ort.NewShape(1, 8)))
	for i := 0; i < 5; i++ {
		must(0, session.Run([]ort.Value{input}, []ort.Value{nil}))
	}
	fmt.Println(ort.GetVersion(), provider)
}
"""

CARGO = """
[package]
name = "program"
version = "0.0.0"
edition = "2021"

[dependencies]
ort = { version = "=2.0.0-rc.15", default-features = false, features = ["std", "load-dynamic", "cuda"] }
"""

RUST = """
use ort::ep::{ExecutionProvider, CUDA};
use ort::{session::Session, value::Tensor};

fn main() {
    let env = ort::init().build().unwrap();
    let mut builder = Session::builder(&env).unwrap().with_intra_threads(2).unwrap();
    let provider = if CUDA::default().register(&mut builder).is_ok() { "CUDA" } else { "CPU" };
    let mut session = builder.commit_from_file("relu.onnx").unwrap();
    for _ in 0..5 {
        let input = Tensor::from_array(([1, 8], vec![0f32; 8])).unwrap();
        session.run(ort::inputs!["x" => input]).unwrap();
    }
    println!("{provider}");
}
"""

# On the real header, with the old way to add CUDA.
CPLUSPLUS = """
#include <onnxruntime_cxx_api.h>
#include <iostream>

int main() {
  Ort::Env env;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(2);
  const char* provider = "CUDA";
  try { options.AppendExecutionProvider_CUDA(OrtCUDAProviderOptions{}); } catch (...) { provider = "CPU"; }
  Ort::Session session(env, "relu.onnx", options.Clone());
  const int64_t shape[] = {1, 8};
  auto input = Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions(), shape, 2);
  const char *x = "x", *y = "y";
  for (int i = 0; i < 5; ++i) session.Run({}, &x, &input, 1, &y, 1);
  std::cout << Ort::GetVersionString() << " " << provider << "\\n";
}
"""
