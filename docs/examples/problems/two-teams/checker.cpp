// checker INPUT OUTPUT ANSWER, with testlib's exit codes.
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

enum Code { OK, WRONG_ANSWER, WRONG_FORMAT, JURY_FAILS };

int say(Code code, const std::string& message) {
    std::cerr << message << '\n';
    return code;
}

int main(int, char* argv[]) {
    std::ifstream test(argv[1]), output(argv[2]), answer(argv[3]);
    int n, m;
    std::string said, expected, extra;
    test >> n >> m;
    output >> said;
    answer >> expected;
    if (said != "YES" && said != "NO") return say(WRONG_FORMAT, "expected YES or NO");
    std::vector<int> team(n + 1);
    for (int i = 1; said == "YES" && i <= n; i++)
        if (!(output >> team[i]) || team[i] < 1 || team[i] > 2)
            return say(WRONG_FORMAT, "expected 1 or 2 for person " + std::to_string(i));
    if (output >> extra) return say(WRONG_FORMAT, "the output goes on after its end");
    for (int a, b; said == "YES" && test >> a >> b;)
        if (team[a] == team[b])
            return say(WRONG_ANSWER, "the rivals " + std::to_string(a) + " and " +
                                         std::to_string(b) + " are in one team");
    if (said == expected) return OK;
    if (said == "NO") return say(WRONG_ANSWER, "the output is NO, but there are such teams");
    return say(JURY_FAILS, "the solution found teams, but the answer is NO");
}
