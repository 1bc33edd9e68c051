;; Code that a package manager runs on the machine of whoever installs the package.

; rule: install-hook
; class: install
; reason: runs when the package is installed or built

; files: package.json
; match in package.json: {"scripts": {"postinstall": "node setup.js"}}
; match in web/package.json: {"scripts": {}, "scripts": {"pre\u0069nstall": "node setup.js"}}
; ignore in package.json: {"scripts": {"test": "node --test"}, "description": "postinstall"}
; keys: scripts.preinstall scripts.install scripts.postinstall scripts.prepublish scripts.preprepare scripts.prepare scripts.postprepare scripts.dependencies scripts.preuninstall scripts.uninstall scripts.postuninstall

; files: composer.json
; match in composer.json: {"scripts": {"post-install-cmd": ["php setup.php"]}}
; keys: scripts.pre-install-cmd scripts.post-install-cmd scripts.pre-update-cmd scripts.post-update-cmd scripts.pre-autoload-dump scripts.post-autoload-dump scripts.post-package-install scripts.post-root-package-install scripts.post-create-project-cmd

; files: pyproject.toml setup.cfg
; match in pyproject.toml: [build-system]\nbackend-path = ["."]
; ignore in pyproject.toml: [build-system]\nbuild-backend = "setuptools.build_meta"
; lines: ^[[:space:]]*("?(backend-path|cmdclass)"?[[:space:]]*=|\[tool\.(setuptools\.cmdclass|poetry\.build|hatch\..*hooks\.custom)\])

; files: *.pth
; match in start.pth: import hook
; ignore in start.pth: src
; lines: ^import[[:space:]]

; files: Cargo.toml
; match in Cargo.toml: [package]\nbuild = "setup.rs"
; ignore in Cargo.toml: [package]\nbuild = false
; lines: ^[[:space:]]*(package\.)?"?build"?[[:space:]]*=[[:space:]]*["']

; files: build.rs
; match in build.rs: fn main() {}
; lines: fn[[:space:]]+main[[:space:]]*\(

; files: binding.gyp
; match in binding.gyp: {"targets": []}
; lines: ["'](targets|actions?)["']|<!@?\(

; files: *.gemspec
; match in shop.gemspec: spec.extensions = ["ext/extconf.rb"]
; lines: ^[^#]*\.extensions[[:space:]]*(=|<<|\+=)

; files: *.csproj *.targets *.props pom.xml
; match in shop.csproj: <Target Name="A"><Exec Command="sh setup.sh" /></Target>
; lines: <Exec[[:space:]]|<(Pre|Post)BuildEvent>[^<]|<artifactId>(exec-maven-plugin|maven-antrun-plugin)<

; language: python
; match in setup.py: from setuptools import setup\nsetup(cmdclass={"install": Hook})
; ignore in setup.py: from setuptools import setup\nsetup(name="shop")
((call arguments: (argument_list (keyword_argument name: (_) @name) @finding)) @call
  (#calls? @call "setuptools.setup" "distutils.core.setup") (#text? @name "cmdclass"))
