<?php

// For projects without Composer.
require_once __DIR__ . '/src/SignatureVerificationException.php';
require_once __DIR__ . '/src/Webhook.php';
