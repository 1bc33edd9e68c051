;; Formats whose readers run what the data tells them to.

; rule: unsafe-load
; class: deserialisation
; reason: reads a format that can run code

; language: python
; match: import pickle\npickle.loads(data)
; match: from marshal import load\nload(file)
; match: import yaml\nyaml.load(text)
; match: import yaml\nyaml.load(text, Loader=yaml.Loader)
; match: import numpy as np\nnp.load(path, allow_pickle=True)
; match: import pickle\ndata = pickle.dumps(1)\ndata = fetch()\npickle.loads(data)
; ignore: import pickle\npickle.loads(pickle.dumps(thing))
; ignore: from pickle import dumps, loads\ndef copy(thing):\n    data = dumps(thing, 2)\n    return loads(data)
; ignore: import json, yaml\njson.loads(text), yaml.safe_load(text), yaml.load(text, yaml.SafeLoader)
; ignore: import torch\ntorch.load(path, weights_only=True)
((_) @finding (#uses? @finding "pickle.load" "pickle.loads" "pickle.Unpickler" "_pickle.load*"
  "cPickle.load*" "dill.load*" "cloudpickle.load*" "marshal.load*" "shelve.open" "jsonpickle.decode"
  "joblib.load" "pandas.read_pickle" "yaml.unsafe_load*")
  (#not-always? @finding arg.0 "*ickle.dumps()" "dill.dumps()" "marshal.dumps()"))
((call) @finding (#calls? @finding "yaml.load" "yaml.load_all")
  (#not-always? @finding arg.1.Loader "*SafeLoader" "*BaseLoader"))
((call) @finding (#calls? @finding "numpy.load") (#value? @finding arg.allow_pickle "True"))
((call) @finding (#calls? @finding "torch.load") (#not-value? @finding arg.weights_only "True"))

; language: javascript typescript
; match: require("node-serialize").unserialize(text)
; ignore: JSON.parse(text)
((_) @finding (#uses? @finding "node-serialize.unserialize" "serialize-to-js.deserialize" "funcster.deepDeserialize"))

; language: java
; match: import java.io.ObjectInputStream;\nclass A { void f() { new ObjectInputStream(in).readObject(); } }
; ignore: class A { void f() { new ObjectOutputStream(out); } }
((object_creation_expression) @finding (#calls? @finding "ObjectInputStream" "XMLDecoder"))

; language: ruby
; match: Marshal.load(data)
; match: YAML.unsafe_load(text)
; ignore: Marshal.load(Marshal.dump(thing)); YAML.safe_load(text)
((call) @finding (#calls? @finding "Marshal.load" "Marshal.restore" "YAML.unsafe_load*" "Psych.unsafe_load*")
  (#not-always? @finding arg.0 "Marshal.dump()"))

; language: php
; match: unserialize($data);
; ignore: unserialize(serialize($thing)); unserialize($data, ["allowed_classes" => false]);
((function_call_expression) @finding (#calls? @finding "unserialize")
  (#not-always? @finding arg.0 "serialize()") (#not-match? @finding "allowed_classes. *=> *false"))

; language: csharp
; match: class A { void F() { new BinaryFormatter().Deserialize(stream); } }
; match: class A { void F() { settings.TypeNameHandling = TypeNameHandling.All; } }
; ignore: class A { void F() { JsonSerializer.Deserialize<B>(text); } }
((object_creation_expression) @finding (#calls? @finding "*BinaryFormatter" "*SoapFormatter" "*LosFormatter"
  "*NetDataContractSerializer" "*ObjectStateFormatter"))
((member_access_expression) @finding
  (#name? @finding "*TypeNameHandling.All" "*TypeNameHandling.Auto" "*TypeNameHandling.Objects"))
