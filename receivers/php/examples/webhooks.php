<?php

require __DIR__ . '/../autoload.php';

try {
    $event = Lacre\Webhook::constructEvent(
        file_get_contents('php://input'),
        $_SERVER['HTTP_LACRE_SIGNATURE'] ?? null,
        getenv('WEBHOOK_SECRET'),
    );
} catch (Lacre\SignatureVerificationException $error) {
    http_response_code(400);
    exit($error->reason);
}
error_log("received {$event['type']} " . ($event['id'] ?? ''));
