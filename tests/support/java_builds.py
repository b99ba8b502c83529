"""Small Java projects on the real artifacts, built by the real Maven and Gradle."""

import shutil
from pathlib import Path

from support.environments import call, kept_conda
from support.kept import kept

CPU = "com.microsoft.onnxruntime:onnxruntime"
GPU = "com.microsoft.onnxruntime:onnxruntime_gpu"

# Main MODEL PROVIDER
PROGRAM = """
import ai.onnxruntime.*;
import java.util.Map;

public class Main {
  public static void main(String[] words) throws Exception {
    var env = OrtEnvironment.getEnvironment();
    var options = new OrtSession.SessionOptions();
    if (words[1].equals("cuda")) options.addCUDA(0);
    try (var session = env.createSession(words[0], options)) {
      session.run(Map.of("x", OnnxTensor.createTensor(env, new float[1][8]))).close();
    }
  }
}
"""


def dependency(coordinates):
    group, artifact, version = coordinates.split(":")
    return f"""    <dependency>
      <groupId>{group}</groupId>
      <artifactId>{artifact}</artifactId>
      <version>{version}</version>
    </dependency>
"""


def pom(*coordinates, more="", properties=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>app</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>{properties}
  </properties>
  <!-- Keep this comment. -->
  <dependencies>
{"".join(map(dependency, coordinates))}  </dependencies>{more}
</project>
"""


def write_program(folder):
    (folder / "src/main/java").mkdir(parents=True)
    (folder / "src/main/java/Main.java").write_text(PROGRAM)


def jar_of(coordinates):
    def download(folder):
        folder.mkdir()
        arguments = (f"-Dartifact={coordinates}", f"-DoutputDirectory={folder}")
        call("mvn", "--quiet", "dependency:copy", *arguments, cwd=folder)

    _, artifact, version = coordinates.split(":")
    return kept(f"jar-{artifact}-{version}", download) / f"{artifact}-{version}.jar"


def gradle_folder():
    if gradle := shutil.which("gradle"):
        return Path(gradle).parent
    return kept_conda("gradle", "gradle=9.3.1") / "bin"
