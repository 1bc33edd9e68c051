<?php
// Loads the classes below the "classmap" paths of composer.json, as the tested tree has them.
spl_autoload_register(static function (string $wanted): void {
    static $files = null;
    if ($files === null) {
        $files = [];
        $top = dirname(__DIR__);
        while (!is_file("$top/composer.json") && $top !== '/') {
            $top = dirname($top);
        }
        $manifest = json_decode(file_get_contents("$top/composer.json"), true);
        $places = array_merge($manifest['autoload']['classmap'] ?? [], $manifest['autoload-dev']['classmap'] ?? []);
        foreach ($places as $pattern) {
            foreach (glob("$top/$pattern") as $place) {
                $paths = is_dir($place) ? new RecursiveIteratorIterator(new RecursiveDirectoryIterator($place)) : [$place];
                foreach ($paths as $path) {
                    if (preg_match('/\.(php|inc)$/', $path)) {
                        $files += array_fill_keys(testcell_declared_classes(file_get_contents($path)), "$path");
                    }
                }
            }
        }
    }
    if (isset($files[$wanted])) {
        require_once $files[$wanted];
    }
});

function testcell_declared_classes(string $source): array
{
    $words = [];
    foreach (token_get_all($source) as $token) {
        if (!in_array($token[0], [T_WHITESPACE, T_COMMENT, T_DOC_COMMENT], true)) {
            $words[] = is_array($token) ? $token[1] : $token;
        }
    }
    [$namespace, $classes] = ['', []];
    foreach ($words as $at => $word) {
        if ($word === 'namespace') {
            for ($namespace = ''; !in_array($words[++$at] ?? ';', [';', '{'], true);) {
                $namespace .= $words[$at];
            }
        } elseif (in_array($word, ['class', 'interface', 'trait', 'enum'], true)) {
            $classes[] = ltrim("$namespace\\" . ($words[$at + 1] ?? ''), '\\');
        }
    }
    return $classes;
}
