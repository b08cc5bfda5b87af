GRANT USAGE ON SCHEMA lacre TO app;
GRANT EXECUTE ON FUNCTION lacre.publish(text, text, text, text, timestamptz) TO app;
