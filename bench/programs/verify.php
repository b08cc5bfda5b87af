<?php

// Prints the mean time in milliseconds to verify and parse the event in a file.

declare(strict_types=1);

require __DIR__ . '/../../receivers/php/autoload.php';

[, $file, $header, $secret, $type, $seconds] = $argv;
$body = file_get_contents($file);
$verifyEvent = fn (): bool => Lacre\Webhook::constructEvent($body, $header, $secret)['type'] === $type
    ?: throw new RuntimeException("The event's type is not $type.");

$verifyEvent();
$callCount = 0;
$startedAt = hrtime(true);
do {
    $verifyEvent();
    $callCount++;
} while (hrtime(true) - $startedAt < (float) $seconds * 1e9);
echo (hrtime(true) - $startedAt) / 1e6 / $callCount;
