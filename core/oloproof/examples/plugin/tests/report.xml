<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="pytest" tests="4" failures="1" errors="1" skipped="0">
    <testcase classname="refunds" name="test_quotes_the_policy"/>
    <testcase classname="refunds" name="test_asks_for_the_order"/>
    <testcase classname="refunds" name="test_declines_after_30_days">
      <failure message="The assistant said: PRIVATE"/>
    </testcase>
    <testcase classname="refunds" name="test_hands_over">
      <error message="The fixture timed out"/>
    </testcase>
  </testsuite>
</testsuites>
