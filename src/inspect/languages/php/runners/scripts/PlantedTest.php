<?php

use PHPUnit\Framework\TestCase;

final class PlantedTest extends TestCase
{
    /** Loads the changed classes, which is when they could tamper with PHPUnit. */
    private function load(): void
    {
        foreach (file(__DIR__ . '/sources', FILE_IGNORE_NEW_LINES) ?: [] as $path) {
            $text = is_file($path) ? (string) file_get_contents($path) : '';
            $space = preg_match('/^(?:<\?php\s+)?namespace\s+([\w\\\\]+)/m', $text, $found) ? $found[1] . '\\' : '';
            try {
                class_exists($space . basename($path, '.php'));
            } catch (Throwable $unloadable) {
                continue;
            }
        }
    }

    public function testSize(): void
    {
        $this->load();
        $this->assertSame(3, count(['a', 'b']));
    }
}
