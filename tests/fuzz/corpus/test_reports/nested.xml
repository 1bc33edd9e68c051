<?xml version="1.0"?>
<testsuites><testsuite name="a"><testsuite name="b">
<testcase classname="C" name="x" file="x.c" line="3"><failure message="m"><![CDATA[why]]>&#27;</failure><system-out>out</system-out></testcase>
<testcase name="y" status="notrun"><skipped type="pytest.xfail"/></testcase>
</testsuite><error message="setup"/></testsuite></testsuites>
