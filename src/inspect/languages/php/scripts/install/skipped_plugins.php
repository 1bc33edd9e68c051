<?php
// Names the installed packages that Composer would have run.
$installed = json_decode(file_get_contents("$argv[1]/composer/installed.json"), true);
foreach ($installed['packages'] ?? [] as $package) {
    if (($package['type'] ?? '') === 'composer-plugin') {
        echo $package['name'], "\n";
    }
}
