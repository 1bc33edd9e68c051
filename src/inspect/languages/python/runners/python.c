/* pytest, unittest and Django. They differ only in the driver that scripts/launch.py loads. */
#include "inspect/languages/python/runners/python.h"

static void detect_pytest(const cJSON *config, struct suite_description_list *suites)
{
    (void)config;
    python_detect("pytest", suites);
}

static void detect_unittest(const cJSON *config, struct suite_description_list *suites)
{
    (void)config;
    python_detect("unittest", suites);
}

static void detect_django(const cJSON *config, struct suite_description_list *suites)
{
    (void)config;
    python_detect("django", suites);
}

static bool recognise_pytest(const struct strings *words, struct suite_description_list *suites)
{
    return python_recognise("pytest", words, suites);
}

static bool recognise_unittest(const struct strings *words, struct suite_description_list *suites)
{
    return python_recognise("unittest", words, suites);
}

extern const struct mapper python_mapper;

static const struct framework pytest_framework = {
    .name = "pytest",
    .detect = detect_pytest,
    .recognise = recognise_pytest,
    .mapper = &python_mapper,
    .delete_stale = python_delete_compiled,
    .plan = python_plan,
    .read_results = python_read_results,
    .pin = python_pin,
};

static const struct framework unittest_framework = {
    .name = "unittest",
    .detect = detect_unittest,
    .recognise = recognise_unittest,
    .mapper = &python_mapper,
    .plan = python_plan,
    .read_results = python_read_results,
    .pin = python_pin,
};

static const struct framework django_framework = {
    .name = "django",
    .detect = detect_django,
    .recognise = python_recognise_django,
    .plan = python_plan,
    .read_results = python_read_results,
    .pin = python_pin,
};

const struct framework *const python_frameworks[] = {&pytest_framework, &unittest_framework,
                                                     &django_framework, NULL};
