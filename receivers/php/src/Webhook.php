<?php

declare(strict_types=1);

namespace Lacre;

/**
 * Verifies webhooks. An invalid argument throws a TypeError before the header is read.
 * Bodies and secrets are `mixed`, so that PHP never coerces getenv()'s false into a key.
 */
final class Webhook
{
    private const WHITESPACE = " \t\r\n";
    // Matches an unpaired escape from \uD800 to \uDFFF. Skips surrogate pairs and all other escapes.
    private const LONE_SURROGATE_PATTERN = '/\\\\(?:ud[89ab]..\\\\ud[c-f]..(*SKIP)(*F)|ud[89a-f][0-9a-f]{2}|.(*SKIP)(*F))/i';

    /**
     * Verifies a `<Brand>-Signature` header and parses the event. A test request has no `id`.
     *
     * @param string $body
     * @param string|list<string> $secrets
     * @param int|float|null $now Unix seconds
     * @return array{id?: string, type: string, event: string, timestamp: string, data: mixed}
     * @throws SignatureVerificationException
     */
    public static function constructEvent(
        mixed $body,
        ?string $header,
        #[\SensitiveParameter] mixed $secrets,
        int|float $toleranceSeconds = 300,
        int|float|null $now = null,
    ): array {
        $keys = self::validateArguments($body, $secrets);
        $now ??= time();
        if (is_nan($toleranceSeconds) || $toleranceSeconds < 0 || !is_finite($now)) {
            throw new \TypeError('$toleranceSeconds must be at least 0, and $now must be a number of Unix seconds.');
        }
        [$timestamp, $signatures] = self::parseHeader(self::requireHeader($header));
        $skewSeconds = abs(floor($now) - (float) $timestamp);
        if ($skewSeconds > $toleranceSeconds) {
            throw new SignatureVerificationException(
                'timestamp_out_of_tolerance',
                "The signature's timestamp is $skewSeconds s from the local clock; the tolerance is $toleranceSeconds s.",
            );
        }
        self::verifySignatures("$timestamp.$body", $keys, $signatures);
        return self::parseEvent($body);
    }

    /**
     * Verifies the legacy `X-Webhook-Signature` header, which has no replay protection.
     *
     * @param string $body
     * @param string|list<string> $secrets
     * @return array<string, mixed>
     * @throws SignatureVerificationException
     */
    public static function constructLegacyEvent(
        mixed $body,
        ?string $header,
        #[\SensitiveParameter] mixed $secrets,
    ): array {
        $keys = self::validateArguments($body, $secrets);
        if (!preg_match('/\Asha256=([0-9a-fA-F]{64})\z/', self::requireHeader($header), $matches)) {
            self::throwMalformedHeader('The legacy header is not sha256=<64 hex digits>.');
        }
        self::verifySignatures($body, $keys, [$matches[1]]);
        return self::parseEvent($body);
    }

    /** @return array<string> the keys */
    private static function validateArguments(mixed $body, #[\SensitiveParameter] mixed $secrets): array
    {
        if (!is_string($body)) {
            throw new \TypeError(
                'The webhook body must be the raw text of the request, but it was already parsed. '
                . "Pass file_get_contents('php://input'), or \$request->getContent() in Laravel and Symfony.",
            );
        }
        $keys = is_array($secrets) ? $secrets : [$secrets];
        if ($keys === []) {
            throw new \TypeError("The list of webhook secrets is empty. Pass the endpoint's secret.");
        }
        foreach ($keys as $key) {
            if (!is_string($key) || in_array(trim($key), ['', 'whsec_'], true)) {
                throw new \TypeError(
                    "A webhook secret is empty, unset or not a string. Pass the endpoint's secret unmodified, "
                    . 'and check that its environment variable is set.',
                );
            }
            if (str_contains($key, 'whpk_')) {
                throw new \TypeError("A whpk_ public key is not a secret. Pass the endpoint's secret.");
            }
        }
        return $keys;
    }

    private static function requireHeader(?string $header): string
    {
        $text = trim($header ?? '', self::WHITESPACE);
        if ($text === '') {
            throw new SignatureVerificationException('missing_header', 'The request has no signature header.');
        }
        return $text;
    }

    private static function throwMalformedHeader(string $message): never
    {
        throw new SignatureVerificationException('malformed_header', $message);
    }

    /** @return array{string, list<string>} */
    private static function parseHeader(string $header): array
    {
        $timestamp = null;
        $signatures = [];
        foreach (explode(',', $header) as $part) {
            if (!str_contains($part, '=')) {
                continue;
            }
            [$name, $value] = array_map(fn (string $text): string => trim($text, self::WHITESPACE), explode('=', $part, 2));
            if ($name === 'v1' && preg_match('/\A[0-9a-fA-F]{64}\z/', $value)) {
                $signatures[] = $value;
            } elseif ($name === 't') {
                if ($timestamp !== null && $timestamp !== $value) {
                    self::throwMalformedHeader('The signature header has two different t values.');
                }
                $timestamp = $value;
            }
        }
        if (!preg_match('/\A[0-9]+\z/', $timestamp ?? '')) {
            self::throwMalformedHeader('The signature header has no t=<unix seconds>.');
        }
        if ($signatures === []) {
            self::throwMalformedHeader('The signature header has no v1=<64 hex digits>.');
        }
        return [$timestamp, $signatures];
    }

    /**
     * @param array<string> $keys
     * @param list<string> $signatures
     */
    private static function verifySignatures(string $signedContent, #[\SensitiveParameter] array $keys, array $signatures): void
    {
        foreach ($keys as $key) {
            $expected = hash_hmac('sha256', $signedContent, $key);
            foreach ($signatures as $signature) {
                if (hash_equals($expected, strtolower($signature))) {
                    return;
                }
            }
        }
        throw new SignatureVerificationException(
            'no_matching_signature',
            'No signature matches. Check that the secret belongs to this endpoint and that the body is unmodified.',
        );
    }

    /** @return array<string, mixed> */
    private static function parseEvent(string $body): array
    {
        // json_decode rejects a lone surrogate, which is valid JSON and common in truncated text.
        $event = json_decode(preg_replace(self::LONE_SURROGATE_PATTERN, "\u{FFFD}", $body) ?? $body, true, 512, JSON_BIGINT_AS_STRING);
        // A JSON array also decodes to a PHP array, so the first character is checked.
        if (!is_array($event) || ltrim($body)[0] !== '{') {
            throw new SignatureVerificationException(
                'invalid_json',
                'The signature is valid, but the body is not a JSON object in UTF-8.',
            );
        }
        return $event;
    }
}
