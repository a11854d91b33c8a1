rule write_report:
    """Draft the tables, leaderboards, figures and report."""
    input:
        stamp("compare"),
        tables("metrics", "differences", "examples", "biases", "reliability", "comparison"),
    output:
        stamp("report"),
        directory("work/{study}/report"),
    log:
        log_of("report"),
    conda:
        "../envs/environment.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        fingerprint=studies.fingerprint("report"),
    shell:
        "judgeaudit_job report {wildcards.study:q} > {log:q} 2>&1"


rule publish_results:
    """Put the finished draft in results/, all at once."""
    input:
        stamp("report"),
        "work/{study}/report",
    output:
        stamp("publish"),
        [f"results/{{study}}/{name}" for name in RESULT_FILES],
        [directory(f"results/{{study}}/{name}") for name in RESULT_FOLDERS],
    log:
        log_of("publish"),
    localrule: True
    conda:
        "../envs/environment.yaml"
    params:
        fingerprint=studies.fingerprint("publish"),
    shell:
        "judgeaudit_job publish {wildcards.study:q} > {log:q} 2>&1"
