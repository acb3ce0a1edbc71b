# A user's project, for package_test.sh.
cmake_minimum_required(VERSION 3.21)
project(user C)
enable_testing()

if(URL)
    include(FetchContent)
    FetchContent_Declare(scopewise GIT_REPOSITORY "${URL}" GIT_TAG main)
    FetchContent_MakeAvailable(scopewise)
else()
    find_package(scopewise 0.1 REQUIRED)
    scopewise_add_tests(NAME good PATHS good CHECK_ONLY EXPECT_SAFE)
    scopewise_add_tests(NAME bad PATHS bad CHECK_ONLY EXPECT_SAFE)
    scopewise_add_tests(NAME device PATHS good bad SECONDS 0.5)
endif()

add_executable(user main.c)
target_link_libraries(user PRIVATE scopewise::primitives)
add_test(NAME library COMMAND user)
