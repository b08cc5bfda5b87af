<?php

// Prints the outcome of each vector on standard input.
require __DIR__ . '/../../receivers/php/autoload.php';

set_error_handler(fn ($level, $message) => throw new ErrorException($message));

function runVector($vector)
{
    $body = isset($vector['body_base64']) ? base64_decode($vector['body_base64']) : $vector['body'];
    $arguments = [$body, $vector['header'], $vector['secrets']];
    try {
        $vector['legacy']
            ? Lacre\Webhook::constructLegacyEvent(...$arguments)
            : Lacre\Webhook::constructEvent(...$arguments, now: $vector['now'], toleranceSeconds: $vector['tolerance']);
    } catch (Lacre\SignatureVerificationException $error) {
        return $error->reason;
    } catch (TypeError) {
        return 'type_error';
    }
    return 'ok';
}

echo json_encode(array_map('runVector', json_decode(file_get_contents('php://stdin'), true)));
