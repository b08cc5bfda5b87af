<?php

declare(strict_types=1);

namespace Lacre;

/** The request failed verification. Respond with status 400. */
final class SignatureVerificationException extends \RuntimeException
{
    /**
     * @param 'missing_header'|'malformed_header'|'timestamp_out_of_tolerance'|'no_matching_signature'|'invalid_json' $reason
     */
    public function __construct(public readonly string $reason, string $message)
    {
        parent::__construct($message);
    }
}
